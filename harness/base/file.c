#include "harness/base/file.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, struct text *content, char **error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse(error, "cannot read %s: %s", path, strerror(errno));

    struct stat status;
    bool too_large = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size > limit;
    char chunk[64 * KIB];
    ssize_t got = 0;

    *content = (struct text){ 0 };
    text_add(content, "");
    while (!too_large && (got = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) > 0) {
        text_add_bytes(content, chunk, (size_t)got);
        too_large = content->length > limit;
    }
    const int cause = errno;
    close(descriptor);
    if (!too_large && got == 0)
        return true;

    text_free(content);
    if (too_large)
        return refuse(error, "%s is larger than the limit of %s", path, size_text(limit).text);
    return refuse(error, "cannot read %s: %s", path, strerror(cause));
}

/* Leaves the content alone if it is not UTF-16 after all. */
static void convert_from_utf16(struct text *content)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return;

    size_t input_left = content->length;
    size_t output_left = 2 * content->length;
    AUTO_FREE char *converted = xcalloc(output_left, 1);
    char *input = content->bytes;
    char *output = converted;

    if (iconv(converter, &input, &input_left, &output, &output_left) != (size_t)-1) {
        content->length = 0;
        text_add_bytes(content, converted, (size_t)(output - converted));
    }
    iconv_close(converter);
}

bool file_read_text(const char *path, size_t limit, struct text *content, char **error)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";

    if (!file_read(path, limit, content, error))
        return false;
    if (starts_with(content->bytes, "\xff\xfe") || starts_with(content->bytes, "\xfe\xff"))
        convert_from_utf16(content);
    if (starts_with(content->bytes, utf8_mark)) {
        content->length -= strlen(utf8_mark);
        memmove(content->bytes, content->bytes + strlen(utf8_mark), content->length + 1);
    }
    if (strlen(content->bytes) == content->length)
        return true;
    text_free(content);
    return refuse(error, "%s is not a text file: it holds a NUL byte", path);
}

bool file_read_strings(const char *path, size_t limit, struct strings *strings, char **error)
{
    AUTO_TEXT struct text joined = { 0 };

    if (!file_read(path, limit, &joined, error))
        return false;
    for (size_t at = 0; at < joined.length; at += strlen(joined.bytes + at) + 1)
        strings_add(strings, joined.bytes + at);
    return true;
}

void file_read_start(const char *path, char *into, size_t size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t length = 0;

    for (ssize_t got; file >= 0 && (got = read(file, into + length, size - 1 - length)) > 0;)
        length += (size_t)got;
    into[length] = '\0';
    if (file >= 0)
        close(file);
}

char *file_tail(int descriptor, size_t limit)
{
    char *tail = xcalloc(limit + 1, 1);
    const off_t start = lseek(descriptor, 0, SEEK_END) - (off_t)limit;

    if (pread(descriptor, tail, limit, start > 0 ? start : 0) < 0)
        tail[0] = '\0';
    return tail;
}

bool read_all(int descriptor, void *into, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(read(descriptor, (char *)into + done, length - done));

        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool write_all(int descriptor, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, length - done));

        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Renaming onto /dev/stdout would replace the file that it is redirected to, or /dev's entry. */
static bool is_stream(const char *path)
{
    struct stat status;

    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool write_and_close(int descriptor, const char *bytes, size_t length)
{
    if (descriptor < 0)
        return false;

    const bool written = write_all(descriptor, bytes, length);
    const int cause = errno;
    if (close(descriptor) != 0)
        return false;
    errno = cause;
    return written;
}

/* Returns the descriptor and the name of a new file that can be renamed to `path`. */
static int create_beside(const char *path, char **temporary)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;

    *temporary = format_string("%s.XXXXXX", path);
    if (*path == '\0' || (exists && S_ISDIR(old.st_mode))) {
        errno = exists ? EISDIR : ENOENT;
        return -1;
    }

    const int descriptor = mkostemp(*temporary, O_CLOEXEC);
    if (descriptor >= 0) {
        const mode_t mask = umask(0);

        umask(mask);
        fchmod(descriptor, exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
    }
    return descriptor;
}

static bool replace(const char *path, const char *bytes, size_t length, bool commit, char **error)
{
    AUTO_FREE char *resolved = realpath(path, NULL); /* A symbolic link stays one. */
    const char *target = resolved ? resolved : path;
    AUTO_FREE char *temporary = NULL;
    const int descriptor = create_beside(target, &temporary);
    const bool done =
        write_and_close(descriptor, bytes, length) && (!commit || rename(temporary, target) == 0);

    if (!done)
        refuse(error, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0 && !(done && commit))
        unlink(temporary);
    return done;
}

bool file_replace(const char *path, const char *bytes, size_t length, char **error)
{
    if (!is_stream(path))
        return replace(path, bytes, length, true, error);
    return write_and_close(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), bytes, length) ||
           refuse(error, "cannot write %s: %s", path, strerror(errno));
}

bool file_holds_other_than(const char *path, const char *content)
{
    struct stat status;
    AUTO_TEXT struct text old = { 0 };

    return lstat(path, &status) == 0 && !(file_read(path, strlen(content), &old, NULL) &&
                                          strcmp(text_string(&old), content) == 0);
}

bool file_can_replace(const char *path, char **error)
{
    return is_stream(path) || replace(path, "", 0, false, error);
}

char *lines_next(struct lines *lines)
{
    char *line = lines->rest;
    if (*line == '\0')
        return NULL;

    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + (*end != '\0') + starts_with(end, "\r\n");
    lines->number++;
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return line + strspn(line, " \t");
}

#include "harness/output/delivery.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *extension;
    const char *short_extension; /* Or NULL. */
} formats[] = {
    [FORMAT_TEXT] = { "text", ".txt", NULL },    [FORMAT_JSON] = { "json", ".json", NULL },
    [FORMAT_TAP] = { "tap", ".tap", NULL },      [FORMAT_JUNIT] = { "junit", ".xml", NULL },
    [FORMAT_HTML] = { "html", ".html", ".htm" },
};

const char *output_format_name(enum format format)
{
    return formats[format].name;
}

static enum format format_asked(const struct destinations *to)
{
    AUTO_TEXT struct text names = { 0 };

    if (to->format == NULL)
        return FORMAT_TEXT;
    for (enum format format = 0; format < COUNT_OF(formats); format++) {
        if (strcasecmp(formats[format].name, to->format) == 0)
            return format;
        text_printf(&names, "%s%s", names.length > 0 ? ", " : "", formats[format].name);
    }
    give_up(EXIT_BAD_INPUT, "unknown format '%s': the formats are %s", to->format, names.bytes);
}

bool output_is_standard(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool is_extension_of(enum format format, const char *extension)
{
    const char *other = formats[format].short_extension;

    return strcasecmp(formats[format].extension, extension) == 0 ||
           (other != NULL && strcasecmp(other, extension) == 0);
}

/* --format overrules the extension of a lone file. Of several files, each extension counts. */
enum format output_format_of(const struct destinations *to, const char *path)
{
    const char *extension = strrchr(path, '.');

    if (extension != NULL && (to->format == NULL || to->files.count > 1))
        for (enum format format = 0; format < COUNT_OF(formats); format++)
            if (is_extension_of(format, extension))
                return format;
    return format_asked(to);
}

enum format output_format_printed(const struct destinations *to)
{
    const enum format asked = format_asked(to);
    bool in_a_file = false;

    for (size_t i = 0; i < to->files.count; i++) {
        if (output_is_standard(to->files.items[i]))
            return asked;
        in_a_file |= output_format_of(to, to->files.items[i]) == asked;
    }
    return in_a_file ? FORMAT_TEXT : asked;
}

void output_require_writable(const char *path)
{
    char *error = NULL;

    if (!output_is_standard(path) && !file_can_replace(path, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
}

void output_require_folder(const char *folder, const char *option)
{
    if (folder == NULL)
        return;
    if (*folder == '\0')
        give_up(EXIT_BAD_INPUT, "%s needs the name of a folder", option);

    AUTO_FREE char *path = format_string("%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST && strlen(path) >= strlen(folder))
            give_up(EXIT_BAD_INPUT, "cannot create %s: %s", folder, strerror(errno));
    }
    if (access(path, W_OK | X_OK) != 0)
        give_up(EXIT_BAD_INPUT, "cannot write into %s: %s", folder, strerror(errno));
}

static bool name_one_new_file(const char *path, const char *other)
{
    const char *name = basename(path);
    const char *other_name = basename(other);
    AUTO_FREE char *folder = format_string("%.*s.", (int)(name - path), path);
    AUTO_FREE char *other_folder = format_string("%.*s.", (int)(other_name - other), other);

    return strcmp(name, other_name) == 0 && is_same_file(folder, other_folder);
}

bool output_would_replace(const char *path, const char *input)
{
    struct stat one;
    struct stat two;

    if (path == NULL || input == NULL)
        return false;
    if (stat(path, &one) != 0 || stat(input, &two) != 0)
        return name_one_new_file(path, input);
    return S_ISREG(one.st_mode) && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

void output_protect(const struct destinations *to, const char *input, const char *role)
{
    for (size_t i = 0; i < to->files.count; i++)
        if (output_would_replace(to->files.items[i], input))
            give_up(EXIT_BAD_INPUT, "--output %s would overwrite %s", to->files.items[i], role);
}

void output_prepare(const struct destinations *to)
{
    format_asked(to);
    for (size_t i = 0; i < to->files.count; i++)
        output_require_writable(to->files.items[i]);
}

static bool print(int descriptor, const char *content)
{
    void (*const on_closed_pipe)(int) = signal(SIGPIPE, SIG_IGN);

    fflush(stdout);
    const bool written = write_all(descriptor, content, strlen(content)) || errno == EPIPE;
    if (!written)
        complain("cannot write to standard %s: %s",
                 descriptor == STDOUT_FILENO ? "output" : "error", strerror(errno));
    signal(SIGPIPE, on_closed_pipe);
    return written;
}

bool output_save(const char *path, const char *content)
{
    AUTO_FREE char *error = NULL;

    if (output_is_standard(path))
        return print(STDOUT_FILENO, content);
    if (file_replace(path, content, strlen(content), &error))
        return true;
    complain("%s", error);
    return false;
}

enum exit_status output_print(const struct text *content)
{
    return print(STDOUT_FILENO, text_string(content)) ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}

static bool save_as(const char *path, struct document document, enum format format, bool verbose)
{
    AUTO_TEXT struct text content = { 0 };

    document.write(&content, document.content, format, (struct style){ .verbose = verbose });
    return output_save(path, text_string(&content));
}

void output_rescue(struct document document)
{
    const char *folder = getenv("TMPDIR");
    AUTO_FREE char *path =
        format_string("%s/ompact-XXXXXX.json", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemps(path, (int)strlen(".json"));

    if (descriptor < 0 || close(descriptor) != 0)
        complain("cannot keep the results in %s either: %s", path, strerror(errno));
    else if (save_as(path, document, FORMAT_JSON, false))
        complain("the results are kept in %s, for `ompact report`", path);
    else
        unlink(path);
}

bool output_deliver(const struct destinations *to, struct document document, int descriptor)
{
    AUTO_TEXT struct text printed = { 0 };
    bool written = true;

    for (size_t i = 0; i < to->files.count; i++) {
        const char *path = to->files.items[i];

        if (output_is_standard(path))
            descriptor = STDOUT_FILENO;
        else
            written &= save_as(path, document, output_format_of(to, path), to->verbose);
    }
    if (descriptor >= 0) {
        document.write(
            &printed, document.content, output_format_printed(to),
            (struct style){ to->verbose, colour_suits(descriptor), to->brief && !to->verbose });
        written &= print(descriptor, text_string(&printed));
    }
    if (!written)
        output_rescue(document);
    return written;
}

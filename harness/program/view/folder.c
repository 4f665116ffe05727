#include "harness/program/view/folder.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void note_failure(const struct folder *folder, const char *path)
{
    refuse(folder->error, "cannot make %s: %s", path, strerror(errno));
}

static char *path_in(const struct folder *folder, const char *name)
{
    return format_string("%s/%s", folder->path, name + (*name == '/'));
}

struct folder folder_make(const struct folder *parent, const char *name, ...)
{
    AUTO_TEXT struct text formatted = { 0 };

    TEXT_ADD_ARGUMENTS(&formatted, name);

    const struct folder folder = { path_in(parent, text_string(&formatted)), parent->error };
    if (*folder.error == NULL && mkdir(folder.path, S_IRWXU) != 0)
        note_failure(&folder, folder.path);
    return folder;
}

void folder_free(struct folder *folder)
{
    free(folder->path);
}

void folder_write(const struct folder *folder, const char *name, const char *content, ...)
{
    AUTO_FREE char *path = path_in(folder, name);
    AUTO_TEXT struct text text = { 0 };

    if (*folder->error != NULL)
        return;
    TEXT_ADD_ARGUMENTS(&text, content);

    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (file < 0 || !write_all(file, text_string(&text), text.length))
        note_failure(folder, path);
    if (file >= 0)
        close(file);
}

void folder_write_list(const struct folder *folder, const char *name, struct processor_set set)
{
    AUTO_FREE char *list = list_of_processors(&set);

    folder_write(folder, name, "%s\n", list);
}

void folder_write_mask(const struct folder *folder, const char *name, struct processor_set set,
                       unsigned bits)
{
    AUTO_FREE char *mask = list_as_mask(&set, bits);

    folder_write(folder, name, "%s\n", mask);
}

void folder_link(const struct folder *folder, const char *target, ...)
{
    AUTO_TEXT struct text formatted = { 0 };

    TEXT_ADD_ARGUMENTS(&formatted, target);

    AUTO_FREE char *path = path_in(folder, strrchr(formatted.bytes, '/'));
    if (*folder->error == NULL && symlink(formatted.bytes, path) != 0)
        note_failure(folder, path);
}

#include "harness/base/path.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS_MAX = 16 };

char *path_of_self(void)
{
    char *path = realpath("/proc/self/exe", NULL);

    if (path == NULL)
        give_up(EXIT_HARNESS_BROKE, "cannot find its own executable: %s", strerror(errno));
    return path;
}

char *path_in_tree(const char *relative)
{
    AUTO_FREE char *self = path_of_self();

    return format_string("%s/%s", dirname(dirname(self)), relative);
}

static bool is_executable_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *path_of_program(const char *name)
{
    if (strchr(name, '/') != NULL)
        return is_executable_file(name) ? xstrdup(name) : NULL;

    /* The last folder is where `make deps` puts what it may not install. */
    const char *search = getenv("PATH");
    AUTO_FREE char *folders = xstrdup(search ? search : "/usr/bin:/bin");
    AUTO_FREE char *unpacked = path_in_tree("deps/bin");

    for (char *rest = folders, *folder = NULL; folder != unpacked;) {
        folder = rest != NULL ? strsep(&rest, ":") : unpacked;

        AUTO_FREE char *path = format_string("%s/%s", *folder != '\0' ? folder : ".", name);
        if (is_executable_file(path))
            return xstrdup(path);
    }
    return NULL;
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static struct strings scratch_folders;
static pid_t scratch_owner;

static void remove_scratch_folders(void)
{
    for (size_t i = 0; getpid() == scratch_owner && i < scratch_folders.count; i++)
        path_remove_tree(scratch_folders.items[i]);
    strings_free(&scratch_folders);
}

char *path_make_scratch(void)
{
    const char *chosen = getenv("TMPDIR");
    const char *parent = chosen && *chosen ? chosen : "/tmp";
    AUTO_FREE char *pattern = format_string("%s/ompact.XXXXXX", parent);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;

    if (folder == NULL)
        give_up(EXIT_BAD_INPUT, "cannot make a temporary folder in %s: %s (set TMPDIR)", parent,
                strerror(errno));
    if (scratch_owner == 0) {
        scratch_owner = getpid();
        atexit(remove_scratch_folders);
    }
    strings_add(&scratch_folders, folder);
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void path_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

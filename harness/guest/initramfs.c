#include "harness/guest/initramfs.h"

#include "harness/base/environment.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/guest/protocol/command.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const size_t PART_SIZE_MAX = 256 * MIB;

static void add_padded(struct text *archive, const void *bytes, size_t length)
{
    text_add_bytes(archive, bytes, length);
    text_add_bytes(archive, "\0\0\0", -archive->length % 4);
}

/* In the "newc" format: inode, mode, user, group, links, time, size, 4 devices, name size, sum. */
static void add_bytes(struct text *archive, const char *name, const void *bytes, size_t length)
{
    const size_t name_size = strlen(name) + 1;

    text_printf(archive, "070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x", 0, S_IFREG | 0755, 0, 1,
                0, length, 0, name_size, 0);
    add_padded(archive, name, name_size);
    add_padded(archive, bytes, length);
}

static void add_file(struct text *archive, const char *name, const char *path)
{
    AUTO_TEXT struct text content = { 0 };
    char *error = NULL;

    if (!file_read(path, PART_SIZE_MAX, &content, &error))
        give_up(EXIT_HARNESS_BROKE, "the guest lacks a part: %s", error);
    add_bytes(archive, name, text_string(&content), content.length);
}

static void add_loaded_library(struct text *archive, const char *name, const char *soname)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    const struct link_map *map = NULL;

    if (library == NULL || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        give_up(EXIT_HARNESS_BROKE, "cannot find %s for the guest", soname);
    add_file(archive, name, map->l_name);
    dlclose(library);
}

static void add_modules(struct text *archive, const char *kernel_folder)
{
    DIR *folder = opendir(kernel_folder);

    if (folder == NULL)
        give_up(EXIT_BAD_INPUT, "cannot list %s: %s", kernel_folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (fnmatch(COMMAND_MODULES, entry->d_name, 0) != 0)
            continue;

        AUTO_FREE char *path = format_string("%s/%s", kernel_folder, entry->d_name);
        add_file(archive, entry->d_name, path);
    }
    closedir(folder);
}

static void add_strings(struct text *archive, const char *name, char *const strings[])
{
    AUTO_TEXT struct text joined = { 0 };

    for (char *const *at = strings; *at != NULL; at++)
        text_add_bytes(&joined, *at, strlen(*at) + 1);
    add_bytes(archive, name, text_string(&joined), joined.length);
}

static void add_settings(struct text *archive, const struct guest *guest, const struct shape *shape)
{
    struct command_settings settings = {
        .user = geteuid(),
        .group = getegid(),
        .umask = umask(0),
        .errors_join_output = is_same_file("/proc/self/fd/1", "/proc/self/fd/2"),
        .output_is_terminal = isatty(STDOUT_FILENO),
        .errors_is_terminal = isatty(STDERR_FILENO),
        .nodes = nodes_count_of(shape->nodes),
        .huge_pages_per_node =
            (guest->huge_pages + COMMAND_HUGE_PAGE_SIZE - 1) / COMMAND_HUGE_PAGE_SIZE,
    };
    const int group_count = getgroups(COMMAND_GROUPS_MAX, settings.groups);

    umask(settings.umask);
    settings.group_count = group_count > 0 ? (size_t)group_count : 0;
    for (unsigned resource = 0; resource < RLIM_NLIMITS; resource++)
        getrlimit(resource, &settings.limits[resource]);
    uname(&settings.names);
    ioctl(settings.errors_is_terminal ? STDERR_FILENO : STDOUT_FILENO, TIOCGWINSZ,
          &settings.window);
    add_bytes(archive, COMMAND_SETTINGS, &settings, sizeof settings);
}

static void add_command(struct text *archive, const struct shape *shape, char *const argv[])
{
    AUTO_STRINGS struct strings environment = environment_copy();
    AUTO_FREE char *folder = getcwd(NULL, 0);

    if (folder == NULL)
        give_up(EXIT_BAD_INPUT, "cannot name the working folder: %s", strerror(errno));
    choice_drop_foreign_lists(&environment, shape);
    environment_set(&environment, GUEST_VARIABLE, "1");

    add_strings(archive, COMMAND_ARGUMENTS, argv);
    add_strings(archive, COMMAND_ENVIRONMENT, environment.items);
    add_bytes(archive, COMMAND_FOLDER, folder, strlen(folder));
}

void initramfs_write(int file, const char *kernel_folder, const struct guest *guest,
                     const struct shape *shape, char *const argv[])
{
    AUTO_TEXT struct text archive = { 0 };
    AUTO_FREE char *init = path_in_tree("lib/ompact/guest-init");

    add_file(&archive, "init", init);
    add_loaded_library(&archive, "loader", LD_SO);
    add_loaded_library(&archive, LIBC_SO, LIBC_SO);
    add_modules(&archive, kernel_folder);
    add_settings(&archive, guest, shape);
    add_command(&archive, shape, argv);
    add_bytes(&archive, "TRAILER!!!", "", 0);
    if (!write_all(file, archive.bytes, archive.length))
        give_up(EXIT_HARNESS_BROKE, "cannot write the guest's files: %s", strerror(errno));
}

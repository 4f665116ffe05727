/* The runtimes that are installed on this machine. */
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/subject/library_file.h"
#include "harness/subject/subject.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char *const runtime_files[] = { "libgomp.so.1", "libomp.so.5", "libomp.so",
                                             "libiomp5.so", "libnvomp.so" };

static const char *const system_folders[] = { "/usr/lib/*-linux-gnu*", "/usr/lib64", "/usr/lib",
                                              "/usr/local/lib", "/usr/lib*/llvm*/lib*" };

static void add_system_folders(struct strings *folders, const char *root)
{
    for (size_t i = 0; i < COUNT_OF(system_folders); i++) {
        AUTO_FREE char *pattern = format_string("%s%s", root, system_folders[i]);
        glob_t found;

        if (glob(pattern, GLOB_ONLYDIR, NULL, &found) == 0)
            for (size_t j = 0; j < found.gl_pathc; j++)
                strings_add(folders, found.gl_pathv[j]);
        globfree(&found);
    }
}

static struct strings library_folders(void)
{
    struct strings folders = { 0 };

    add_system_folders(&folders, "");

    AUTO_FREE char *listed = xstrdup(getenv("LD_LIBRARY_PATH"));
    for (char *rest = listed, *folder; (folder = strsep(&rest, ":")) != NULL;)
        if (*folder != '\0')
            strings_add(&folders, folder);

    AUTO_FREE char *unpacked = path_in_tree("deps/root");
    add_system_folders(&folders, unpacked);
    return folders;
}

static bool is_wanted(const char *path, bool hosts_only)
{
    struct library_file library;
    const bool wanted =
        library_file_read(path, path, &library, NULL) && (!hosts_only || library.can_be_host);

    library_file_free(&library);
    return wanted;
}

/* Adds each runtime once, under the first of its names. */
static void add_runtimes(struct strings *paths, bool hosts_only)
{
    AUTO_STRINGS struct strings folders = library_folders();
    AUTO_STRINGS struct strings seen = { 0 };

    for (size_t i = 0; i < COUNT_OF(runtime_files); i++) {
        for (size_t j = 0; j < folders.count; j++) {
            AUTO_FREE char *path = format_string("%s/%s", folders.items[j], runtime_files[i]);
            AUTO_FREE char *file = realpath(path, NULL);

            if (file != NULL && !strings_contain(&seen, file) && is_wanted(file, hosts_only)) {
                strings_add(&seen, file);
                strings_add(paths, path);
            }
        }
    }
}

struct strings subject_discover(void)
{
    struct strings names = { 0 };

    strings_add(&names, "reference");
    add_runtimes(&names, false);
    return names;
}

char *subject_default_host(void)
{
    AUTO_STRINGS struct strings hosts = { 0 };

    add_runtimes(&hosts, true);

    return hosts.count > 0 ? realpath(hosts.items[0], NULL) : NULL;
}

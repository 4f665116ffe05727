/* The runtimes that are installed on this machine. */
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/subject/library_file.h"
#include "harness/subject/subject.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* Python wheels carry copies under names such as libgomp-a34b3233.so.1.0.0. */
#define HASHED "-[0-9a-f][0-9a-f][0-9a-f][0-9a-f]*.so*"

static const char *const runtime_files[] = { "libgomp.so.1",  "libomp.so.5",    "libomp.so",
                                             "libiomp5.so",   "libnvomp.so",    "libgomp" HASHED,
                                             "libomp" HASHED, "libiomp5" HASHED };

static const char *const system_folders[] = { "/usr/lib/*-linux-gnu*", "/usr/lib64", "/usr/lib",
                                              "/usr/local/lib", "/usr/lib*/llvm*/lib*" };

/* Only `pattern` is a glob: the root is taken as it is. */
static void add_matches(struct strings *paths, const char *root, const char *pattern)
{
    AUTO_TEXT struct text whole = { 0 };
    glob_t found;

    for (const char *at = root; *at != '\0'; at++)
        text_printf(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    text_add(&whole, pattern);
    if (glob(whole.bytes, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strings_add(paths, found.gl_pathv[i]);
    globfree(&found);
}

static void add_system_folders(struct strings *folders, const char *root)
{
    for (size_t i = 0; i < COUNT_OF(system_folders); i++)
        add_matches(folders, root, system_folders[i]);
}

/* Those of the active Python environment. */
static void add_wheel_folders(struct strings *folders)
{
    static const char *const variables[] = { "VIRTUAL_ENV", "CONDA_PREFIX" };

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *root = getenv(variables[i]);

        if (root != NULL && *root != '\0') {
            add_matches(folders, root, "/lib*/python*/site-packages/*.libs");
            add_matches(folders, root, "/lib*/python*/site-packages/*/lib");
        }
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
    add_wheel_folders(&folders);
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
    AUTO_STRINGS struct strings found = { 0 };
    AUTO_STRINGS struct strings seen = { 0 };

    for (size_t i = 0; i < COUNT_OF(runtime_files); i++) {
        AUTO_FREE char *pattern = format_string("/%s", runtime_files[i]);

        for (size_t j = 0; j < folders.count; j++)
            add_matches(&found, folders.items[j], pattern);
    }
    for (size_t i = 0; i < found.count; i++) {
        AUTO_FREE char *file = realpath(found.items[i], NULL);

        if (file != NULL && strings_add_new(&seen, file) && is_wanted(file, hosts_only))
            strings_add(paths, found.items[i]);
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

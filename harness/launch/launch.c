/*
 * Everything is loaded through links in the scratch folder. That is where the stand-in finds the
 * shim and the kinds, and it keeps the path of our own tree out of LD_PRELOAD.
 */
#include "harness/launch/launch.h"

#include "harness/base/environment.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/launch/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct launch {
    struct strings *environment;
    const char *folder;
    bool by_search; /* LD_PRELOAD splits at spaces, and the folder's path has one. */
    char **error;
};

static bool link_file(const struct launch *launch, const char *name, const char *target)
{
    AUTO_FREE char *link = format_string("%s/%s", launch->folder, name);

    if (access(target, R_OK) != 0)
        return refuse(launch->error, "cannot read %s: %s", target, strerror(errno));
    return symlink(target, link) == 0 || errno == EEXIST ||
           refuse(launch->error, "cannot make %s: %s", link, strerror(errno));
}

/* Puts a file of our tree first in the loader's variable. */
static bool load_first(const struct launch *launch, const char *variable, const char *name,
                       const char *relative)
{
    AUTO_FREE char *target = path_in_tree(relative);
    AUTO_FREE char *link = format_string("%s/%s", launch->folder, name);

    environment_prepend(launch->environment, variable, launch->by_search ? name : link);
    return link_file(launch, name, target);
}

/* Last, so that the program's own choice of a library comes before the copy that we carry. */
static void offer_carried_libraries(struct strings *environment)
{
    AUTO_FREE char *folder = path_in_tree("lib/ompact/vendor");
    const char *present = environment_get(environment, "LD_LIBRARY_PATH");

    if (access(folder, X_OK) == 0) {
        AUTO_FREE char *search =
            present && *present ? format_string("%s:%s", present, folder) : NULL;

        environment_set(environment, "LD_LIBRARY_PATH", search ? search : folder);
    }
}

static bool offer_memkind(const struct launch *launch)
{
    return link_file(launch, "ompact-kinds.so", machine_survey()->memkind) &&
           load_first(launch, "LD_PRELOAD", "ompact-memkind.so",
                      "lib/ompact/standin-for-libmemkind.so") &&
           load_first(launch, "LD_PRELOAD", "ompact-memkind.so.0",
                      "lib/ompact/standin-for-libmemkind.so.0");
}

static bool make_folder(const struct launch *launch)
{
    if (strpbrk(launch->folder, ":;$") != NULL)
        return refuse(launch->error,
                      "cannot load libraries from %s: set TMPDIR to a folder with no "
                      "':', ';' or '$' in its path",
                      launch->folder);
    if (mkdir(launch->folder, S_IRWXU) != 0 && errno != EEXIST)
        return refuse(launch->error, "cannot make %s: %s", launch->folder, strerror(errno));
    if (launch->by_search)
        environment_prepend(launch->environment, "LD_LIBRARY_PATH", launch->folder);
    return true;
}

static void name_first_node(struct strings *environment, const char *variable)
{
    AUTO_FREE char *node = format_string("%u", machine_survey()->first_node);

    environment_set(environment, variable, node);
}

static bool add_shim(struct strings *environment, const char *shim, enum setting setting,
                     const char *scratch, char **error)
{
    AUTO_FREE char *folder = format_string("%s/%s.links", scratch, strrchr(shim, '/') + 1);
    const struct launch launch = {
        .environment = environment,
        .folder = folder,
        .by_search = strchr(scratch, ' ') != NULL,
        .error = error,
    };

    environment_set(environment, SETTING_VARIABLE, setting_name(setting));
    environment_prepend(environment, "LD_PRELOAD", "libfiu.so.0");
    offer_carried_libraries(environment);

    return make_folder(&launch) &&
           (setting == SETTING_NO_MEMKIND
                ? load_first(&launch, "LD_AUDIT", "ompact-hide-memkind.so",
                             "lib/ompact/hide-memkind.so")
                : offer_memkind(&launch)) &&
           load_first(&launch, "LD_PRELOAD", "ompact-shim.so", shim);
}

bool shim_add_to_environment(struct strings *environment, enum setting setting, const char *scratch,
                             char **error)
{
    environment_remove(environment, "MEMKIND_*");

    /* memkind makes four arenas per processor for each kind, and runs out on a large machine. */
    environment_set(environment, "MEMKIND_ARENA_NUM_PER_KIND", "2");
    if (setting == SETTING_HBW && !machine_survey()->has_hbw)
        name_first_node(environment, "MEMKIND_HBW_NODES");
    if (setting == SETTING_HBW)
        name_first_node(environment, "MEMKIND_DAX_KMEM_NODES");
    return add_shim(environment, "lib/ompact/shim.so", setting, scratch, error);
}

bool shim_add_to_program_environment(struct strings *environment, enum setting setting,
                                     const char *scratch, char **error)
{
    return add_shim(environment, "lib/libompact.so.0", setting, scratch, error);
}

#include "harness/shim/tracer/origin.h"

#include "harness/shared/prefix.h"
#include "harness/shim/core/modules.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const runtimes[] = { "libomp.", "libomp-", "libgomp", "libiomp", NULL };

struct origin origin_of(uintptr_t address)
{
    struct module module;

    if (!module_holding(address, &module))
        return (struct origin){ 0 };
    return (struct origin){ *module.path ? module.path : origin_program(), address - module.bias };
}

/* First called at the start, while there is one thread. */
const char *origin_program(void)
{
    static char path[PATH_MAX];

    if (*path == '\0' && readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
        *path = '?';
    return path;
}

bool origin_is_runtime_support(const char *path)
{
    static const char *const names[] = { "libc.so",  "libc-",     "libpthread",
                                         "ld-linux", "libompact", "libmemkind",
                                         "libnuma",  "ompact-",   NULL };

    return starts_with_any(basename(path), runtimes) || starts_with_any(basename(path), names);
}

bool origin_is_system(const char *path)
{
    static const char *const folders[] = { "/bin/",     "/sbin/",     "/lib/",    "/lib64/",
                                           "/usr/bin/", "/usr/sbin/", "/usr/lib", NULL };
    static const char *const names[] = { "libstdc++", "libc++", "libgfortran", "libgcc", NULL };

    return origin_is_runtime_support(path) || starts_with_any(path, folders) ||
           starts_with_any(basename(path), names);
}

bool origin_is_launcher(const char *path)
{
    static const char *const names[] = { "mpiexec",
                                         "mpirun",
                                         "mpirun_rsh",
                                         "mpispawn",
                                         "hydra_pmi_proxy",
                                         "hydra_bstrap_proxy",
                                         "pmi_proxy",
                                         "orterun",
                                         "orted",
                                         "prterun",
                                         "prte",
                                         "prted",
                                         "prun",
                                         "srun",
                                         "flux",
                                         "flux-broker",
                                         "flux-job",
                                         "flux-shell",
                                         "aprun",
                                         "jsrun",
                                         "ssh",
                                         "env",
                                         "sh",
                                         "bash",
                                         "dash",
                                         "ksh",
                                         "zsh",
                                         "tcsh",
                                         NULL };
    static const char *const variants[] = { "mpiexec.", "mpirun.", NULL };
    const char *const *name = names;

    while (*name != NULL && strcmp(basename(path), *name) != 0)
        name++;
    return *name != NULL || starts_with_any(basename(path), variants);
}

bool origin_is_programs_own(const void *code)
{
    const char *module = origin_of((uintptr_t)code).module;

    return module != NULL && !origin_is_system(module);
}

/* One that --subject has put under every process does not count. */
bool origin_has_runtime(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    struct module module;

    for (size_t i = 0; module_at(i, &module); i++) {
        if (starts_with_any(basename(module.path), runtimes) &&
            (preloaded == NULL || strstr(preloaded, module.path) == NULL))
            return true;
    }
    return false;
}

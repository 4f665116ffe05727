/*
 * An auditor for the dynamic loader (LD_AUDIT) that makes memkind impossible to find. No search
 * path can do that, since a runtime's own RPATH comes first. It is linked without libc.
 */
#include "harness/shim/core/shim.h"

#include <link.h>
#include <stddef.h>

static bool names_memkind(const char *path)
{
    static const char hidden[] = "libmemkind.so";
    const char *name = path;

    for (; *path != '\0'; path++)
        if (*path == '/')
            name = path + 1;
    for (size_t i = 0; hidden[i] != '\0'; i++)
        if (name[i] != hidden[i])
            return false;
    return true;
}

EXPORTED unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage)
{
    (void)cookie;
    (void)stage;
    /* NULL would do too, but the loader then reads a variable that it never set. */
    return (char *)(names_memkind(name) ? "libmemkind-is-hidden-by-ompact.so" : name);
}

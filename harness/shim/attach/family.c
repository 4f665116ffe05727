#include "harness/shim/attach/family.h"

#include <stddef.h>
#include <string.h>

enum family family_of_name(const char *name)
{
    static const struct {
        const char *prefix;
        enum family family;
    } prefixes[] = {
        { "malloc", FAMILY_MALLOC },
        { "calloc", FAMILY_MALLOC },
        { "realloc", FAMILY_MALLOC },
        { "free", FAMILY_MALLOC },
        { "memalign", FAMILY_MALLOC },
        { "posix_memalign", FAMILY_MALLOC },
        { "aligned_alloc", FAMILY_MALLOC },
        { "valloc", FAMILY_MALLOC },
        { "pvalloc", FAMILY_MALLOC },
        { "_Zn", FAMILY_NEW },
        { "_Zd", FAMILY_NEW },
        { "memkind_", FAMILY_PROVIDER },
        { "hbw_", FAMILY_PROVIDER },
        { "omp_", FAMILY_PROVIDER },
        { "GOMP_", FAMILY_PROVIDER },
        { "__kmpc_", FAMILY_PROVIDER },
        { "cuda", FAMILY_PROVIDER },
        { "hip", FAMILY_PROVIDER },
    };

    for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); i++)
        if (name[0] == prefixes[i].prefix[0] &&
            strncmp(name, prefixes[i].prefix, strlen(prefixes[i].prefix)) == 0)
            return prefixes[i].family;
    return FAMILY_NONE;
}

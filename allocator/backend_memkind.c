/* The one file that knows memkind. */
#include "allocator/backends.h"

#include <dlfcn.h>
#include <string.h>

static const char *const kind_symbols[KIND_COUNT] = {
    [KIND_DEFAULT] = "MEMKIND_DEFAULT",
    [KIND_INTERLEAVE] = "MEMKIND_INTERLEAVE",
    [KIND_HUGETLB] = "MEMKIND_HUGETLB",
    [KIND_HBW] = "MEMKIND_HBW",
    [KIND_HBW_PREFERRED] = "MEMKIND_HBW_PREFERRED",
    [KIND_HBW_INTERLEAVE] = "MEMKIND_HBW_INTERLEAVE",
    [KIND_HBW_HUGETLB] = "MEMKIND_HBW_HUGETLB",
    [KIND_HBW_PREFERRED_HUGETLB] = "MEMKIND_HBW_PREFERRED_HUGETLB",
    [KIND_DAX_KMEM] = "MEMKIND_DAX_KMEM",
    [KIND_DAX_KMEM_ALL] = "MEMKIND_DAX_KMEM_ALL",
    [KIND_DAX_KMEM_PREFERRED] = "MEMKIND_DAX_KMEM_PREFERRED",
    [KIND_DAX_KMEM_INTERLEAVE] = "MEMKIND_DAX_KMEM_INTERLEAVE",
};

struct memkind;

static struct {
    int (*check_available)(struct memkind *kind);
    void *(*malloc)(struct memkind *kind, size_t size);
    void *(*calloc)(struct memkind *kind, size_t count, size_t size);
    void (*free)(struct memkind *kind, void *base);
    struct memkind *kinds[KIND_COUNT]; /* Null for one that this version lacks. */
} memkind;

static bool bind_routine(void *library, const char *name, void *routine)
{
    const void *symbol = dlsym(library, name);

    memcpy(routine, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool load(void)
{
    void *library = dlopen("libmemkind.so.0", RTLD_LAZY | RTLD_LOCAL);

    if (library == NULL ||
        !bind_routine(library, "memkind_check_available", &memkind.check_available) ||
        !bind_routine(library, "memkind_malloc", &memkind.malloc) ||
        !bind_routine(library, "memkind_calloc", &memkind.calloc) ||
        !bind_routine(library, "memkind_free", &memkind.free))
        return false;

    for (enum kind kind = KIND_DEFAULT; kind < KIND_COUNT; kind++) {
        struct memkind *const *variable = dlsym(library, kind_symbols[kind]);
        memkind.kinds[kind] = variable == NULL ? NULL : *variable;
    }
    return memkind.kinds[KIND_DEFAULT] != NULL;
}

static bool offers(enum kind kind)
{
    return memkind.kinds[kind] != NULL && memkind.check_available(memkind.kinds[kind]) == 0;
}

static void *obtain(enum kind kind, size_t size, bool zeroed)
{
    return zeroed ? memkind.calloc(memkind.kinds[kind], 1, size)
                  : memkind.malloc(memkind.kinds[kind], size);
}

static void release(enum kind kind, void *base)
{
    memkind.free(memkind.kinds[kind], base);
}

const struct backend *backend_load_memkind(void)
{
    static const struct backend backend = { offers, obtain, release,
                                            "memkind finds no such memory here", false };
    const bool loaded = load();

    dlerror(); /* What we failed to find is not for the program to collect. */
    return loaded ? &backend : NULL;
}

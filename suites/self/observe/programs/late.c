/* late LIBOMPACT PLUGIN [by-dlsym-too]: counts a plugin's calls, and its own, with all libraries
 * opened late. */
#include "check.h"

#include <dlfcn.h>

#define LOOK_UP(library, name) ((__typeof__(&(name)))dlsym(library, #name))

enum { SMALL_BLOCKS = 1000 };

int plugin_work(void);
int hipMalloc(void **result, size_t size);

static bool has(void *ompact, const char *source, uint64_t bytes)
{
    struct ompact_usage usage;

    return LOOK_UP(ompact, ompact_region_read)("late", source, &usage) == 0 &&
           usage.bytes_allocated == bytes;
}

/* Fills the heap's lists of small free blocks, and crashes if loading has damaged one. */
static void stir_heap(void)
{
    void *blocks[SMALL_BLOCKS];

    for (size_t i = 0; i < SMALL_BLOCKS; i++)
        blocks[i] = malloc(i % 64);
    for (size_t i = 0; i < SMALL_BLOCKS; i++)
        free(blocks[i]);
}

int main(int argc, char **argv)
{
    void *older = malloc(1);
    void *block;

    CHECK(argc >= 3);
    stir_heap();
    void *ompact = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    CHECK(ompact != NULL);

    stir_heap();

    void *plugin = dlopen(argv[2], RTLD_LAZY | RTLD_LOCAL);
    CHECK(plugin != NULL);
    LOOK_UP(ompact, ompact_region_start)("late");
    LOOK_UP(plugin, plugin_work)();
    if (argc > 3)
        LOOK_UP(plugin, hipMalloc)(&block, 30000);
    free(malloc(4));
    free(older);
    LOOK_UP(ompact, ompact_region_stop)();

    CHECK(has(ompact, "malloc", 104));
    CHECK(has(ompact, "gpu", argc > 3 ? 32000 : 2000));
    return 0;
}

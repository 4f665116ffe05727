/* late LIBOMPACT PLUGIN [by-dlsym-too]: counts a plugin's calls, and its own, with all libraries
 * opened late. */
#include "check.h"

#include <dlfcn.h>

#define LOOK_UP(library, name) ((__typeof__(&(name)))dlsym(library, #name))

int plugin_work(void);
int hipMalloc(void **result, size_t size);

static bool has(void *ompact, const char *source, uint64_t bytes)
{
    struct ompact_usage usage;

    return LOOK_UP(ompact, ompact_region_read)("late", source, &usage) == 0 &&
           usage.bytes_allocated == bytes;
}

int main(int argc, char **argv)
{
    void *older = malloc(1);
    void *block;

    CHECK(argc >= 3);
    void *ompact = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    void *plugin = dlopen(argv[2], RTLD_LAZY | RTLD_LOCAL);
    CHECK(ompact != NULL && plugin != NULL);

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

/* A library that allocates in its constructor, which may run before the allocator's own. */
#include <omp.h>

static void *block;

__attribute__((constructor)) static void allocate(void)
{
    block = omp_alloc(100, omp_default_mem_alloc);
}

__attribute__((destructor)) static void release(void)
{
    omp_free(block, omp_default_mem_alloc);
}

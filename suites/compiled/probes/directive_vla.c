#include <omp.h>

void use(void *address);

void probe(void)
{
    int v[omp_get_max_threads()];
#pragma omp allocate(v) allocator(omp_default_mem_alloc)
    use(v);
}

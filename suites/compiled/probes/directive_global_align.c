/* Since OpenMP 5.1. */
#include <omp.h>

int v;
#pragma omp allocate(v) allocator(omp_default_mem_alloc) align(64)

void use(void *address);

void probe(void)
{
    use(&v);
}

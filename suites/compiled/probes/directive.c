#include <omp.h>

void use(void *address);

void probe(void)
{
    int v;
#pragma omp allocate(v) allocator(omp_default_mem_alloc)
    use(&v);
}

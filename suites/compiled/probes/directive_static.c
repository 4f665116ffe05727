#include <omp.h>

void use(void *address);

void probe(void)
{
    static int v;
#pragma omp allocate(v) allocator(omp_default_mem_alloc)
    use(&v);
}

#include <omp.h>

int v;
#pragma omp allocate(v) allocator(omp_default_mem_alloc)

void use(void *address);

void probe(void)
{
    use(&v);
}

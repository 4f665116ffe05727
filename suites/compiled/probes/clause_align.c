/* Since OpenMP 5.1. */
#include <omp.h>

void use(void *address);

void probe(void)
{
    int v;
#pragma omp parallel private(v) allocate(allocator(omp_default_mem_alloc), align(64) : v)
    use(&v);
}

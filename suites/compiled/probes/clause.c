#include <omp.h>

void use(void *address);

void probe(void)
{
    int v;
#pragma omp parallel private(v) allocate(omp_default_mem_alloc : v)
    use(&v);
}

#include <omp.h>

void probe(void)
{
#pragma omp target uses_allocators(omp_default_mem_alloc)
    omp_free(omp_alloc(1, omp_default_mem_alloc), omp_default_mem_alloc);
}

/* Since OpenMP 5.2. */
#include <omp.h>

void probe(void)
{
    const omp_alloctrait_t given[1] = { { omp_atk_alignment, 64 } };
    omp_allocator_handle_t own = omp_null_allocator;
#pragma omp target uses_allocators(traits(given) : own)
    omp_free(omp_alloc(1, own), own);
}

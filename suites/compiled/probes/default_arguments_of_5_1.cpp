/* Since OpenMP 5.2. */
#include <omp.h>

void probe()
{
    omp_free(omp_realloc(omp_aligned_alloc(8, 8), 16));
    omp_free(omp_calloc(1, 8));
    omp_free(omp_aligned_calloc(8, 1, 8));
}

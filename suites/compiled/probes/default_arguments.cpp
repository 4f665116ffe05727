#include <omp.h>

void probe()
{
    omp_free(omp_alloc(1));
}

#include <omp.h>

/* For an omp.h that predates OpenMP 6.0. */
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t, int, int *);

int main(void)
{
    int resources[] = { 0 };

    return omp_get_submemspace(omp_default_mem_space, 0, resources) != 0; /* omp_null_mem_space */
}

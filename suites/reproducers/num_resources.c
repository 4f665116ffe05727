#include <omp.h>

/* For an omp.h that predates OpenMP 6.0. */
int omp_get_memspace_num_resources(omp_memspace_handle_t);

int main(void)
{
    return omp_get_memspace_num_resources(omp_default_mem_space) < 1;
}

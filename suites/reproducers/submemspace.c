#include <omp.h>

/* For an omp.h that predates OpenMP 6.0. */
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t, int, int *);
int omp_get_memspace_num_resources(omp_memspace_handle_t);

int main(void)
{
    const int all = omp_get_memspace_num_resources(omp_default_mem_space);
    int resources[64];

    for (int count = 1; count <= all && count <= 64; count++) {
        resources[count - 1] = all - count;

        omp_memspace_handle_t space = omp_get_submemspace(omp_default_mem_space, count, resources);

        if (space && omp_get_memspace_num_resources(space) != count)
            return 1;
    }
    return 0;
}

#include <omp.h>
#include <stddef.h>

/* For an omp.h that predates OpenMP 6.0. */
size_t omp_get_memspace_pagesize(omp_memspace_handle_t);

int main(void)
{
    return (ptrdiff_t)omp_get_memspace_pagesize(omp_default_mem_space) <= 0;
}

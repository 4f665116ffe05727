/* For an omp.h that predates OpenMP 6.0. */
size_t omp_get_memspace_pagesize(omp_memspace_handle_t);

static void steps(void)
{
    check((intptr_t)omp_get_memspace_pagesize(omp_default_mem_space) > 0,
          "the page size is not positive");
}

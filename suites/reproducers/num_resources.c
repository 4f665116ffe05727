/* For an omp.h that predates OpenMP 6.0. */
int omp_get_memspace_num_resources(omp_memspace_handle_t);

static void steps(void)
{
    check(omp_get_memspace_num_resources(omp_default_mem_space) >= 1, "the space has no resources");
}

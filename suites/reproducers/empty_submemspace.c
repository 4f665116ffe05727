/* For an omp.h that predates OpenMP 6.0. */
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t, int, int *);

static void steps(void)
{
    int resources[] = { 0 };

    check(omp_get_submemspace(omp_default_mem_space, 0, resources) == 0,
          "the result is not omp_null_mem_space");
}

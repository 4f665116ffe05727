/* For an omp.h or a runtime that predates OpenMP 6.0. */
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t, int, int *) __attribute__((weak));

static void steps(void)
{
    omp_get_default_allocator(); /* Weak references alone do not link the runtime. */
    assume(omp_get_submemspace != NULL, "this runtime lacks the routine");

    int resources[] = { 0 };

    check(omp_get_submemspace(omp_default_mem_space, 0, resources) == 0,
          "the result is not omp_null_mem_space");
}

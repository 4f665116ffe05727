/* For an omp.h or a runtime that predates OpenMP 6.0. */
int omp_get_memspace_num_resources(omp_memspace_handle_t) __attribute__((weak));

static void steps(void)
{
    omp_get_default_allocator(); /* Weak references alone do not link the runtime. */
    assume(omp_get_memspace_num_resources != NULL, "this runtime lacks the routine");

    check(omp_get_memspace_num_resources(omp_default_mem_space) >= 1, "the space has no resources");
}

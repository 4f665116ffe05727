/* For an omp.h or a runtime that predates OpenMP 6.0. */
size_t omp_get_memspace_pagesize(omp_memspace_handle_t) __attribute__((weak));

static void steps(void)
{
    omp_get_default_allocator(); /* Weak references alone do not link the runtime. */
    assume(omp_get_memspace_pagesize != NULL, "this runtime lacks the routine");

    check((intptr_t)omp_get_memspace_pagesize(omp_default_mem_space) > 0,
          "the page size is not positive");
}

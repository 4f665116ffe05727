/* For an omp.h or a runtime that predates OpenMP 6.0. */
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t, int, int *) __attribute__((weak));
int omp_get_memspace_num_resources(omp_memspace_handle_t) __attribute__((weak));

static void steps(void)
{
    omp_get_default_allocator(); /* Weak references alone do not link the runtime. */
    assume(omp_get_submemspace != NULL && omp_get_memspace_num_resources != NULL,
           "this runtime lacks the routine");

    const int all = omp_get_memspace_num_resources(omp_default_mem_space);
    int resources[64], made = 0;

    for (int count = 1; count <= all && count <= 64; count++) {
        resources[count - 1] = all - count;

        omp_memspace_handle_t space = omp_get_submemspace(omp_default_mem_space, count, resources);

        if (!space)
            continue;
        check(omp_get_memspace_num_resources(space) == count,
              "the space has another number of resources");
        made++;
    }
    assume(made > 0, "the runtime makes no space of any resources");
}

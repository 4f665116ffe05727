/* For an omp.h or a runtime that predates OpenMP 6.0. */
omp_memspace_handle_t omp_get_device_memspace(int, omp_memspace_handle_t) __attribute__((weak));
omp_memspace_handle_t omp_get_device_and_host_memspace(int, omp_memspace_handle_t)
    __attribute__((weak));
omp_memspace_handle_t omp_get_devices_memspace(int, const int *, omp_memspace_handle_t)
    __attribute__((weak));
omp_memspace_handle_t omp_get_devices_and_host_memspace(int, const int *, omp_memspace_handle_t)
    __attribute__((weak));
omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t) __attribute__((weak));

static void use(omp_memspace_handle_t space)
{
    omp_allocator_handle_t allocator =
        space ? omp_init_allocator(space, 0, NULL) : omp_null_allocator;
    char *volatile block = allocator != omp_null_allocator ? omp_alloc(1024, allocator) : NULL;

    if (block)
        memset(block, 1, 1024);
}

static void steps(void)
{
    omp_get_default_allocator(); /* Weak references alone do not link the runtime. */
    assume(omp_get_device_memspace != NULL && omp_get_device_and_host_memspace != NULL &&
               omp_get_devices_memspace != NULL && omp_get_devices_and_host_memspace != NULL &&
               omp_get_devices_all_memspace != NULL,
           "this runtime lacks the routine");

    const int host = omp_get_initial_device();

    use(omp_get_device_memspace(host, omp_default_mem_space));
    use(omp_get_device_and_host_memspace(host, omp_default_mem_space));
    use(omp_get_devices_memspace(1, &host, omp_default_mem_space));
    use(omp_get_devices_and_host_memspace(1, &host, omp_default_mem_space));
    use(omp_get_devices_all_memspace(omp_default_mem_space));
}

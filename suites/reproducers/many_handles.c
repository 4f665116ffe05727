enum { ALLOCATORS = 4200 };

static void steps(void)
{
    static omp_allocator_handle_t handles[ALLOCATORS];
    const size_t count = COUNT(ALLOCATORS, ALLOCATORS);

    for (size_t i = 0; i < count; i++) {
        handles[i] = omp_init_allocator(omp_default_mem_space, 0, NULL);
        check(handles[i] != omp_null_allocator, "an allocator without traits was refused");
    }
    for (size_t i = 0; i < count; i++)
        omp_destroy_allocator(handles[i]);
}

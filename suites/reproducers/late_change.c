static void steps(void)
{
    restart_with("OMP_ALLOCATOR", "omp_high_bw_mem_alloc");

    const omp_allocator_handle_t first = omp_get_default_allocator();
    int changed = 0;

    setenv("OMP_ALLOCATOR", "omp_large_cap_mem_alloc", 1);
    omp_free(omp_alloc(1024, omp_null_allocator), omp_null_allocator);
#pragma omp parallel num_threads(2) reduction(|| : changed)
    changed = omp_get_default_allocator() != first;
    check(!changed && omp_get_default_allocator() == first, "the default allocator has changed");
}

static void steps(void)
{
    restart_with("OMP_ALLOCATOR", "omp_default_mem_space:pool_size=65536,fallback=allocator_fb,"
                                  "fb_data=omp_default_mem_alloc");

    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 65536 },
                                  { omp_atk_fallback, omp_atv_allocator_fb },
                                  { omp_atk_fb_data, omp_default_mem_alloc } };

    assume(omp_init_allocator(omp_default_mem_space, 3, traits) != omp_null_allocator,
           "the allocator was refused");
    check(omp_get_default_allocator() != omp_default_mem_alloc, "the variable was ignored");
    check(omp_alloc(65600, omp_null_allocator) != NULL, "fb_data did not serve the request");
}

static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 65536 },
                                  { omp_atk_fallback, omp_atv_null_fb },
                                  { omp_atk_alignment, 4096 } };
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);

    assume(pool != omp_null_allocator, "the allocator was refused");
    traits[0].value = 64 << 20;
    traits[1].value = omp_atv_default_mem_fb;
    traits[2].value = 1;
    for (int i = 0; i < 3; i++) {
        void *volatile block = omp_alloc(1024, pool);

        assume(block != NULL, "a request was refused");
        check((uintptr_t)block % 4096 == 0, "the alignment has changed with the array");
    }
    check(omp_alloc(65600, pool) == NULL, "the pool or its fallback has changed with the array");
}

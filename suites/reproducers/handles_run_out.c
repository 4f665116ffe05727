/* Whether the runtime accepts such an allocator at all. */
static int create_and_destroy(int count, omp_alloctrait_t *traits)
{
    for (int round = 0; round <= 70000; round++) {
        omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, count, traits);

        if (allocator == omp_null_allocator && round == 0)
            return 0;
        check(allocator != omp_null_allocator, "the handles have run out");
        omp_destroy_allocator(allocator);
    }
    return 1;
}

static void steps(void)
{
    omp_alloctrait_t pool[] = { { omp_atk_pool_size, 65536 },
                                { omp_atk_fallback, omp_atv_null_fb } };
    omp_alloctrait_t chain[] = { { omp_atk_fallback, omp_atv_allocator_fb },
                                 { omp_atk_fb_data, omp_default_mem_alloc } };
    const int accepted =
        create_and_destroy(0, pool) + create_and_destroy(2, pool) + create_and_destroy(2, chain);

    assume(accepted == 3, "an allocator was refused");
}

/* Counters of calls wrap around, and caches are trimmed, only when an allocator is old. */
static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 1 << 20 },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);
    const omp_allocator_handle_t allocator =
        pool == omp_null_allocator ? omp_default_mem_alloc : pool;

    for (size_t round = 0; round < COUNT(35000, 600000); round++) {
        size_t *volatile first = omp_alloc(24, allocator), *volatile second =
                                                               omp_alloc(24, allocator);

        assume(round > 0 || (first && second), "the first requests were refused");
        check_rule("pool.reclaim", first && second, "a request that was served before is refused");
        first[0] = first[2] = round;
        second[0] = second[2] = ~round;
        check(first[0] == round && first[2] == round, "a live block has lost its contents");
        omp_free(first, allocator);
        omp_free(second, allocator);
    }
}

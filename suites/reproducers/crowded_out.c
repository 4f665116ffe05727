/* This test is racy: with few processors, a broken runtime may pass it now and then. */
enum { POOL = 1 << 20, ROUNDS = 5000000 };

static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);

    assume(pool != omp_null_allocator, "the allocator was refused");

    void *const alone = omp_alloc(64, pool);

    assume(alone != NULL, "the pool serves nothing");
    omp_free(alone, pool);
#pragma omp parallel num_threads(3)
    for (int round = 0; round < ROUNDS; round++) {
        /* The other threads ask for more than the pool, and so never hold any of it. */
        const int modest = omp_get_thread_num() == 0;
        void *volatile block = omp_alloc(modest ? 64 : 2 * POOL, pool);

        assume(omp_get_num_threads() > 1, "the team is too small");
        check(block || !modest, "a request that fits was refused");
        if (block)
            omp_free(block, pool);
    }
}

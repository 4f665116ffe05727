/* This test is racy: with few processors, a broken runtime may pass it now and then. */
#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

enum { POOL = 1 << 20, SIZE = 64, ROUNDS = 1000000 };

static size_t largest_fit(omp_allocator_handle_t pool)
{
    for (size_t size = POOL + 4096; size > 0; size -= SIZE) {
        void *block = omp_alloc(size, pool);

        if (block) {
            omp_free(block, pool);
            return size;
        }
    }
    return 0;
}

static void race(omp_allocator_handle_t allocator, size_t size)
{
#pragma omp parallel num_threads(4)
    for (int round = 0; round < (size > SIZE ? ROUNDS / 50 : ROUNDS); round++) {
        const char tag = (char)(1 + omp_get_thread_num());
        char *volatile block = REQUEST(size, allocator);

        assume(omp_get_num_threads() > 1, "the team is too small");
        check(block != NULL, "a request that fits was refused");
        memset(block, tag, SIZE);
        for (int i = 0; i < SIZE; i++)
            check(block[i] == tag, "a block has lost its contents");
        omp_free(block, allocator);
    }
}

static void steps(void)
{
    const omp_uintptr_t hints[] = { omp_atv_contended, omp_atv_uncontended };
    int pools_tried = 0;

    for (int i = 0; i < 2; i++) {
        omp_alloctrait_t traits[] = { { omp_atk_sync_hint, hints[i] },
                                      { omp_atk_pool_size, POOL },
                                      { omp_atk_fallback, omp_atv_null_fb } };
        omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
        const size_t room = pool == omp_null_allocator ? 0 : largest_fit(pool);

        if (room <= POOL / 4)
            continue;
        race(pool, SIZE);
        check(largest_fit(pool) == room, "the emptied pool has more or less room than before");
        pools_tried++;
    }
    race(omp_default_mem_alloc, SIZE);
    race(omp_default_mem_alloc, 256 << 10);
    race(omp_large_cap_mem_alloc, SIZE);
    race(omp_high_bw_mem_alloc, SIZE);
    race(omp_low_lat_mem_alloc, SIZE);
    assume(pools_tried > 0, "the pools were refused, or have too little room");
}

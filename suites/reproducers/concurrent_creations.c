/* This test is racy: with few processors, a broken runtime may pass it now and then. */
enum { COUNT = 2000, ROUNDS = 100 };

static void steps(void)
{
    static omp_allocator_handle_t pools[COUNT];
    omp_alloctrait_t trait = { omp_atk_pool_size, 65536 };

    for (int round = 0; round < ROUNDS; round++) {
        int created = 0;

#pragma omp parallel for num_threads(4) reduction(+ : created)
        for (int i = 0; i < COUNT; i++) {
            assume(omp_get_num_threads() > 1, "the team is too small");
            pools[i] = omp_init_allocator(omp_default_mem_space, 1, &trait);
            if (pools[i] != omp_null_allocator)
                created++;
        }
        assume(created > 1, "the allocators were refused");

        for (int i = 0; i < COUNT; i++)
            for (int j = 0; j < i; j++)
                check(pools[i] == omp_null_allocator || pools[i] != pools[j],
                      "two calls gave one allocator");

#pragma omp parallel for num_threads(4)
        for (int i = 0; i < COUNT; i++)
            omp_destroy_allocator(pools[COUNT - 1 - i]);
    }
}

/* This test is racy: with few processors, a broken runtime may pass it now and then. */
enum { POOL = 64 << 10, SMALL = 2 << 10, MOST_OF_POOL = 40 << 10, ROUNDS = 2000000 };

static omp_allocator_handle_t pool;
static _Atomic int holders, overflows;

/* The count rises after a block has grown and falls before it is freed. */
static void grow_and_free(void)
{
    for (int round = 0; round < ROUNDS && !overflows; round++) {
        void *block = omp_alloc(SMALL, pool);
        void *grown = block ? omp_realloc(block, MOST_OF_POOL, pool, pool) : NULL;

        if (grown) {
            overflows += ++holders > 1;
            for (volatile int wait = 0; wait < 200; wait++)
                continue;
            holders--;
        }
        if (block)
            omp_free(grown ? grown : block, pool);
    }
}

static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };

    pool = omp_init_allocator(omp_default_mem_space, 2, traits);
    assume(pool != omp_null_allocator, "the allocator was refused");
#pragma omp parallel num_threads(3)
    grow_and_free();
    check(!overflows, "blocks that grew at once together exceed the pool");
}

enum { POOL = 64 << 10, MOST_OF_POOL = 40 << 10, ALIGNMENT = 128 << 10, BLOCKS = 8 };

static omp_allocator_handle_t create(int count, omp_alloctrait_t *traits)
{
    const omp_allocator_handle_t handle = omp_init_allocator(omp_default_mem_space, count, traits);

    assume(handle != omp_null_allocator, "the allocator was refused");
    return handle;
}

/* A fallback without a pool never refuses, so only its alignment tells its blocks apart. */
static size_t bytes_from_the_pool(omp_allocator_handle_t first, int frees_in_between)
{
    void *volatile blocks[BLOCKS];
    size_t own = 0;

    for (size_t i = 0; i < BLOCKS; i++) {
        void *volatile passed_on = frees_in_between ? omp_alloc(POOL + 64, first) : NULL;

        if (passed_on)
            omp_free(passed_on, first);
        blocks[i] = omp_alloc(MOST_OF_POOL, first);
        assume(blocks[i] != NULL, "neither the pool nor its fallback serves");
        own += (uintptr_t)blocks[i] % ALIGNMENT != 0 ? MOST_OF_POOL : 0;
    }
    for (size_t i = 0; i < BLOCKS; i++)
        omp_free(blocks[i], first);
    return own;
}

static void steps(void)
{
    omp_alloctrait_t aligning[] = { { omp_atk_alignment, ALIGNMENT },
                                    { omp_atk_fallback, omp_atv_null_fb } };
    omp_alloctrait_t limiting[] = { { omp_atk_pool_size, POOL },
                                    { omp_atk_fallback, omp_atv_allocator_fb },
                                    { omp_atk_fb_data, create(2, aligning) } };
    const size_t at_first = bytes_from_the_pool(create(3, limiting), 0);

    assume(at_first > 0 && at_first <= POOL, "the alignment does not show who served a block");
    check(bytes_from_the_pool(create(3, limiting), 1) <= POOL,
          "the blocks that lack the fallback's alignment exceed the pool");
}

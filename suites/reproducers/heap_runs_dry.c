/* Whether the allocator serves that size at all. */
static int obtain_and_free(omp_allocator_handle_t allocator, size_t size)
{
    for (int round = 0; round <= 100000; round++) {
        void *volatile block = omp_alloc(size, allocator);

        if (!block && round == 0)
            return 0;
        check(block != NULL, "the storage has run out, though every block was freed");
        omp_free(block, omp_null_allocator);
    }
    return 1;
}

static void steps(void)
{
    static const size_t sizes[] = { 2 << 20, 9001, 200 };
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 16 },
                                  { omp_atk_fallback, omp_atv_allocator_fb },
                                  { omp_atk_fb_data, omp_null_allocator } };
    omp_allocator_handle_t allocator = omp_default_mem_alloc;
    int served = 0;

    /* Directly, and then through ever more fallbacks. */
    for (int hops = 0; hops <= 4; hops++) {
        assume(allocator != omp_null_allocator, "an allocator was refused");
        for (int i = 0; i < 3; i++)
            served += obtain_and_free(allocator, sizes[i]);
        traits[2].value = allocator;
        allocator = omp_init_allocator(omp_default_mem_space, hops == 0 ? 1 : 3, traits);
    }
    assume(served > 0, "every request was refused");
}

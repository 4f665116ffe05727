enum { POOL = 256 << 10, MOST = 144 << 10, SMALL = 1024 };

static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);
    char *volatile of_worker = NULL;

    assume(pool != omp_null_allocator, "the allocator was refused");

    char *volatile own = omp_alloc(MOST, pool);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        of_worker = omp_alloc(SMALL, omp_default_mem_alloc);
    assume(own && of_worker, "a request was refused");
    memset(own, 'a', MOST);
    memset(of_worker, 'b', SMALL);
    omp_set_default_allocator(pool);

    assume(omp_pause_resource(omp_pause_soft, omp_get_initial_device()) == 0, "it does not pause");
    check(omp_get_default_allocator() == pool, "another default allocator");

    void *volatile more = omp_alloc(MOST, pool);
    check(more == NULL, "the pool has forgotten its block");
    check(own[0] == 'a' && own[MOST - 1] == 'a' && of_worker[0] == 'b' &&
              of_worker[SMALL - 1] == 'b',
          "a live block has lost its contents");
    omp_free(own, pool);
    more = omp_alloc(MOST, pool);
    check(more != NULL, "the pool does not get its room back");
}

/* This test is racy: with few processors, a broken runtime may pass it now and then. */
#include <stdatomic.h>

#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

enum { POOL = 65536, MOST = 40960, ROUNDS = 2000000 };

static void steps(void)
{
    const omp_uintptr_t hints[] = { omp_atv_contended, omp_atv_uncontended };
    atomic_int holders = 0, served = 0;

    for (int i = 0; i < 2; i++) {
        omp_alloctrait_t traits[] = { { omp_atk_sync_hint, hints[i] },
                                      { omp_atk_pool_size, POOL },
                                      { omp_atk_fallback, omp_atv_null_fb } };
        omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);

        if (pool == omp_null_allocator)
            continue;
#pragma omp parallel num_threads(4)
        for (int round = 0; round < ROUNDS; round++) {
            void *block = REQUEST(MOST, pool);

            assume(omp_get_num_threads() > 1, "the team is too small");
            if (!block)
                continue;
            holders++;
            for (int wait = 0; wait < 100; wait++)
                check(holders == 1, "two live blocks are more than the pool");
            holders--;
            served = 1;
            omp_free(block, pool);
        }
    }
    assume(served, "the pools were refused, or served nothing");
}

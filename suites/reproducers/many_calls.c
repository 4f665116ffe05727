#include "probes.h"

enum { POOL = 4 << 20 };

/* More than 65,536 requests are refused or passed on, and more than 4 GiB come and go. */
static void wear_out(omp_allocator_handle_t pool)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 16 } };
    const omp_allocator_handle_t tiny = omp_init_allocator(omp_default_mem_space, 1, traits);
    const int passes_on = tiny != omp_null_allocator && serves(100, tiny);
    const int refuses = !serves(POOL + 1, pool), has_room = serves(POOL / 4, pool);

    for (size_t round = 0; round < COUNT(66000, 600000); round++) {
        check_rule("pool.limit", !refuses || !serves(POOL + 1, pool),
                   "a request that is larger than the pool is served in the end");
        check_rule("fallback.default-trait", !passes_on || serves(100, tiny),
                   "a request that default memory served before is refused");
        check_rule("pool.reclaim", !has_room || round % 15 != 0 || serves(POOL / 4, pool),
                   "a request that was served before is refused");
    }
}

/* Counters of calls wrap around, and caches are trimmed, only when an allocator is old. */
static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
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
    if (pool != omp_null_allocator)
        wear_out(pool);
}

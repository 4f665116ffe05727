#include "probes.h"

#include <time.h>

enum { POOL = 4 << 20, BURST = 250, BURST_MAX = 6000, RESIDENTS = 90 };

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

/* Of three size classes, so that each is in a cache whenever another is in use. */
static size_t words_of(size_t index)
{
    return 3 + index % 3 * 4;
}

static size_t *obtain(size_t index, size_t mark, int zeroed, omp_allocator_handle_t allocator)
{
    const size_t words = words_of(index);
    size_t *block = zeroed ? omp_calloc(words, sizeof *block, allocator)
                           : omp_alloc(words * sizeof *block, allocator);

    assume(block || (index < BURST && mark >= RESIDENTS + BURST), "a new request was refused");
    check_rule("pool.reclaim", block != NULL, "a request that was served before is refused");
    check_rule("calloc.zeroed", !zeroed || (block[0] | block[words - 1]) == 0,
               "a zeroed block holds another byte than 0");
    block[0] = block[words - 1] = mark;
    return block;
}

static void release(size_t **blocks, size_t count, size_t first_mark,
                    omp_allocator_handle_t allocator)
{
    for (size_t i = 0; i < count; i++)
        check(blocks[i][0] == first_mark + i && blocks[i][words_of(i) - 1] == first_mark + i,
              "a live block has lost its contents");
    for (size_t i = 0; i < count; i++)
        omp_free(blocks[i], allocator);
}

/* Now and then more is asked than ever, to get at what lies at the bottom of the free lists. */
static size_t burst_in(size_t round, size_t rounds)
{
    return round % 128 == 127 || round + 1 == rounds ? BURST + 40 * (round / 128 + 2) : BURST;
}

/* Caches are trimmed after so many calls, here up to 2^20 frees, or after a time of rest. */
static void grow_old(omp_allocator_handle_t allocator)
{
    static size_t *residents[RESIDENTS], *blocks[BURST_MAX];
    const size_t rounds = COUNT((1 << 20) / BURST + 8, (1 << 22) / BURST + 8);
    const int can_zero = HAS_5_1;
    const clock_t start = clock();
    int is_quick = 1;

    for (size_t i = 0; i < RESIDENTS; i++)
        residents[i] = obtain(i, i, 0, allocator);
    for (size_t round = 0; round < rounds && is_quick; round++) {
        const size_t first_mark = RESIDENTS + round * BURST_MAX, count = burst_in(round, rounds);

        for (size_t i = 0; i < count; i++)
            blocks[i] = obtain(i, first_mark + i, can_zero && i % 16 == 0, allocator);
        release(blocks, count, first_mark, allocator);
        for (size_t rest = 0; round == 2 && rest < COUNT(2, 110); rest++)
            usleep(10000);
        is_quick = round != 384 || (size_t)(clock() - start) < COUNT(1, 1000) * CLOCKS_PER_SEC / 4;
    }
    release(residents, RESIDENTS, 0, allocator);
    assume(is_quick, "100,000 requests went well, and a million take too long without --thorough");
}

static void steps(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);

    if (pool != omp_null_allocator)
        wear_out(pool);
    grow_old(pool == omp_null_allocator ? omp_default_mem_alloc : pool);
}

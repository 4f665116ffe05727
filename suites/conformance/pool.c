/* The pool_size trait on one thread. */
#include "suites/conformance/common.h"

#include <string.h>

CASE(limit, .rule = RULE_POOL_LIMIT, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(3) }, .vary_one_in = 2)
{
    static const size_t sizes[] = { MOST_OF_POOL, 4097, 16 * KIB + 64 };
    struct allocator *pool = create_pool();
    const size_t held =
        EXPECT_EXHAUSTION(pool, sizes[row.number], POOL_BYTES, "the pool would overflow");

    /* Whatever the subject makes of the rest, it is not more than the rest. */
    EXPECT_REFUSES(pool, POOL_BYTES - held + 1, "the pool would overflow by a byte");
}

CASE(limit_with_small_blocks, .rule = RULE_POOL_LIMIT, .routines = EVERY_ROUTINE,
     .rows = { TIMES(6) })
{
    static const size_t sizes[] = { 1, 7, 15, 33, 100, 511 };
    const size_t limit = sizes[row.number] * 300 + row.number;

    EXPECT_EXHAUSTION(create(POOL(limit), NULL_FB), sizes[row.number], limit,
                      "the pool would overflow");
}

CASE(limit_after_use, .rule = RULE_POOL_LIMIT, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 2)
{
    struct allocator *pool = create_pool();

    /* Neither a free nor a refusal may give back more than was charged. */
    REQUIRE_SERVED(request(pool, 16 * KIB));
    for (int round = 0; round < 24; round++) {
        release(request(pool, 1001));
        release(request(pool, POOL_BYTES - 8 * KIB));
    }
    release(request(pool, IMPOSSIBLE));
    EXPECT_REFUSES(pool, POOL_BYTES - 16 * KIB + 1, "the pool would overflow by a byte");
}

/* Added to what the pool holds, such a size wraps around to less than that. */
CASE(limit_after_a_huge_request, .rule = RULE_POOL_LIMIT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 5)
{
    struct allocator *pool = create_pool();

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    if (request(chain_to(pool, row.number), SIZE_MAX - 24 * KIB + 1))
        case_skip("a size near SIZE_MAX is served: see alloc.size-overflow");
    EXPECT_REFUSES(pool, POOL_BYTES - MOST_OF_POOL + 1, "the pool would overflow by a byte");
}

CASE(limit_above_4_gib, .rule = RULE_POOL_LIMIT,
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_REALLOC),
     .rows = { TIMES(2) })
{
    REQUIRE_GIGABYTES();
    EXPECT_EXHAUSTION(create(POOL(6 * GIB), NULL_FB), row.number == 0 ? 4 * GIB + 64 : 2 * GIB + 64,
                      6 * GIB, "the pool would overflow");
}

CASE(oversize, .rule = RULE_POOL_OVERSIZE, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(5) })
{
    static const size_t pools[] = { POOL_BYTES, 1, 100, 4095, 300 * KIB + 1 };
    static const size_t excesses[] = { 1, 64, 4096, 4 * GIB - 1, 4 * GIB, IMPOSSIBLE };
    struct allocator *pool = create(POOL(pools[row.number]), NULL_FB);

    /* Were a gigabyte served, a zeroing routine would go on to touch all of it. */
    for (size_t i = 0; i < (ONLY(case_routine()) & ZEROING_ROUTINES ? 3 : COUNT_OF(excesses)); i++)
        EXPECT_REFUSES(pool, pools[row.number] + excesses[i], "that is more than the whole pool");
}

CASE(oversize_under_every_pair_of_traits, .rule = RULE_POOL_OVERSIZE,
     .rows = { TIMES(COMBINATION_COUNT) })
{
    EXPECT_REFUSES(create_combination(row.number, POOL(1000), NULL_FB), 1001,
                   "that is more than the whole pool");
}

CASE(oversize_above_4_gib, .rule = RULE_POOL_OVERSIZE)
{
    EXPECT_REFUSES(create(POOL(4 * GIB), NULL_FB), 4 * GIB + 1, "that is more than the whole pool");
    EXPECT_REFUSES(create(POOL(5 * GIB), NULL_FB), 8 * GIB + 1, "that is more than the whole pool");
}

CASE(quarter_fits, .rule = RULE_POOL_USABLE, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 5)
{
    /* A space may be too small for it, pool or not. */
    REQUIRE_SERVES(create(POOL(SIZE_MAX / 2), NULL_FB), 256 * KIB);
    EXPECT_SERVES(create(POOL(MIB), NULL_FB), 256 * KIB, "that is a quarter of an empty pool");
}

CASE(small_request_fits_any_large_pool, .rule = RULE_POOL_USABLE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(7) })
{
    static const size_t pools[] = { MIB,        2 * GIB,     4 * GIB, 4 * GIB + 64, (size_t)1 << 40,
                                    IMPOSSIBLE, SIZE_MAX - 1 };
    struct allocator *pool = create(POOL(pools[row.number]), NULL_FB);

    REQUIRE_SERVES(DEFAULT_MEM, 16 * KIB);
    EXPECT_SERVED(request(pool, 16 * KIB), "the pool is far larger");
    EXPECT_SERVED(request(pool, 1), "the pool is nearly empty");
}

CASE(overhead, .rule = RULE_POOL_OVERHEAD)
{
    struct allocator *pool = create_pool();
    size_t size = largest_fit(pool, POOL_BYTES);

    while (size < POOL_BYTES && serves(pool, size + 1))
        size++;
    case_note("the largest request that fits a pool of %zu bytes is %zu bytes smaller", POOL_BYTES,
              POOL_BYTES - size);
}

CASE(default_size, .rule = RULE_POOL_DEFAULT_SIZE)
{
    struct allocator *allocator = create(NULL_FB);
    size_t size = KIB;

    while (size <= 64 * MIB && serves(allocator, size))
        size *= 4;
    case_note("without the trait, %s is %s", size_text(size > 64 * MIB ? 64 * MIB : size).text,
              size > 64 * MIB ? "served" : "refused");
}

CASE(reclaims_freed_room, .rule = RULE_POOL_RECLAIM, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 2, .also_expects = WATCH_ROOM)
{
    struct allocator *pool = create_pool();
    const size_t size = tight_fit(pool);

    REQUIRE_SERVES(pool, size);
    EXPECT_SERVES(pool, size, "it fitted before, and that block is freed");
    for (int round = 0; round < 20; round++) {
        struct block *first = request(pool, 1001), *second = request(pool, 64);

        release(first);
        release(second);
    }
    EXPECT_SERVES(pool, size, "it fitted before, and every block is freed");
}

CASE(reclaims_every_byte, .rule = RULE_POOL_RECLAIM, .routines = EVERY_ROUTINE,
     .rows = { TIMES(3) }, .also_expects = WATCH_ROOM)
{
    static const size_t sizes[] = { 1, 1001, 4096 };
    struct allocator *pool = create_pool();
    const size_t size = tight_fit(pool);

    REQUIRE_SERVES(pool, size);
    for (int round = 0; round < (case_under_valgrind() ? 8 : 400); round++)
        release(request(pool, sizes[row.number]));
    EXPECT_SERVES(pool, size, "it fitted before, and every block is freed");
}

CASE(reclaims_a_full_pool, .rule = RULE_POOL_RECLAIM, .routines = EVERY_ROUTINE,
     .also_expects = WATCH_ROOM)
{
    struct allocator *pool = create_pool();
    const size_t size = tight_fit(pool);
    struct block *blocks[POOL_BYTES / MODEST];
    size_t count = 0;

    REQUIRE_SERVES(pool, size);
    while (count < COUNT_OF(blocks) && (blocks[count] = request(pool, MODEST)))
        count++;
    for (size_t start = 0; start < 2; start++)
        for (size_t i = start; i < count; i += 2)
            release(blocks[i]);
    EXPECT_SERVES(pool, size, "it fitted before, and every block is freed");
}

CASE(reclaims_above_4_gib, .rule = RULE_POOL_RECLAIM, .also_expects = WATCH_ROOM)
{
    REQUIRE_GIGABYTES();
    struct allocator *pool = create(POOL(6 * GIB), NULL_FB);

    REQUIRE_SERVES(pool, 4 * GIB + 64);
    EXPECT_SERVES(pool, 4 * GIB + 64, "it fitted before, and that block is freed");
}

CASE(own_refusals_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 2, .also_expects = WATCH_ROOM)
{
    struct allocator *pool = create_pool();
    const size_t size = tight_fit(pool);

    REQUIRE_SERVES(pool, size);
    REQUIRE_SERVES(pool, size);
    struct block *block = REQUIRE_SERVED(request(pool, size));

    for (int round = 0; round < 60; round++)
        release(request(pool, POOL_BYTES + 64 - size));
    release(block);
    release(request(pool, POOL_BYTES + 64));
    EXPECT_SERVES(pool, size, "it fitted before, and the failed requests hold nothing");
}

CASE(passing_on_costs_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 5, .also_expects = WATCH_ROOM)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *next = create(POOL(2 * POOL_BYTES), NULL_FB);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(next));

    /* While this is live, the second pool has no room for what the first should serve itself. */
    REQUIRE_SERVED(request(first, 2 * POOL_BYTES - 32 * KIB));
    EXPECT_SERVES(first, MOST_OF_POOL, "the block that it passed on is not in its own pool");
}

CASE(refusals_in_a_chain_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE,
     .routines = EVERY_ROUTINE, .also_expects = WATCH_ROOM)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = create_pool();
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(last));
    struct block *own = REQUIRE_SERVED(request(first, MOST_OF_POOL));
    struct block *passed_on = REQUIRE_SERVED(request(first, MOST_OF_POOL));

    for (int round = 0; round < 4; round++)
        release(request(first, MOST_OF_POOL));
    release(own);
    release(passed_on);
    EXPECT_SERVED(request(last, MOST_OF_POOL),
                  "it fitted before, and the failed requests hold nothing");
    EXPECT_SERVED(request(first, MOST_OF_POOL),
                  "it fitted before, and the failed requests hold nothing");
}

CASE(impossible_requests_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE,
     .routines = EVERY_ROUTINE, .vary = VARY_ALL & ~VARY_HISTORY, .rows = { TIMES(3) },
     .vary_one_in = 5, .also_expects = WATCH_ROOM)
{
    struct allocator *pool = create(POOL(2 * IMPOSSIBLE), NULL_FB),
                     *asked = chain_to(pool, row.number);

    REQUIRE_SERVES(pool, 64 * KIB);
    for (int i = 0; i < 2; i++)
        if (request(asked, IMPOSSIBLE - 24 * KIB))
            case_skip("a request for nearly 2^60 bytes did not fail");
    EXPECT_SERVES(pool, 64 * KIB, "the two failed requests hold nothing");
}

CASE(injected_refusals_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .routines = EVERY_ROUTINE,
     .vary = VARY_SOURCE | VARY_SCOPE, .rows = { TIMES(3) }, .vary_one_in = 2,
     .also_expects = WATCH_ROOM | WATCH_GROWTH)
{
    REQUIRE_SURVIVABLE_STARVATION();
    const char *pattern = row.number == 1 ? "mlock" : "memory";
    const size_t size = starvable_size(create(NULL_FB), pattern);
    struct allocator *pool = create(POOL(4 * size), NULL_FB);

    REQUIRE_SERVES(pool, 2 * size);
    REQUIRE_SERVES(pool, 2 * size);
    case_fail_at(pattern, FAULT_FROM_CALL, row.number == 2 ? 2 : 1);
    for (int round = 0; round < 4; round++)
        release(request(pool, size));
    if (!case_fault_fired())
        case_skip("not injectable: the requests never reached that row.number");
    EXPECT_SERVES(pool, 2 * size, "it fitted before, and the failed requests hold nothing");
}

CASE(fallback_blocks_give_no_credit, .rule = RULE_POOL_FALLBACK_NO_CREDIT,
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .rows = { TIMES(4) }, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = create_pool();
    struct allocator *first =
        create(POOL(POOL_BYTES / 2), FALLS_TO(chain_to(last, row.number / 2 * 2)));

    /* Held throughout, since a counter may refuse to go below zero. */
    REQUIRE_SERVED(request(first, 16 * KIB));
    for (int round = 0; round < 6; round++) {
        struct block *block = request(first, MOST_OF_POOL);

        if (block)
            release_with(block, row.number % 2 || row.number / 2 ? NULL_HANDLE : first);
    }
    EXPECT_EXHAUSTION(first, 8 * KIB, POOL_BYTES * 3 / 2 - 16 * KIB,
                      "the two pools would overflow");
}

static bool is_high_bandwidth(const struct block *block)
{
    struct held_block source;

    return case_source_of(block, &source) && source.kind && strncmp(source.kind, "hbw", 3) == 0;
}

/* Under default_mem_fb, only the kind of memory tells the pool's own blocks from the others. */
static void expect_high_bandwidth_pool_to_hold(int rounds)
{
    struct allocator *pool = create_on(SPACE_HIGH_BW, POOL(POOL_BYTES), DEFAULT_MEM_FB);

    if (!is_high_bandwidth(REQUIRE_SERVED(request(pool, 24 * KIB))) ||
        is_high_bandwidth(REQUIRE_SERVED(request(create(NO_TRAIT), 24 * KIB))))
        case_skip("not observable: the two spaces do not differ in their kind of memory");
    for (int round = 0; round < rounds; round++)
        release(request(pool, MOST_OF_POOL + 64));
    EXPECT(!is_high_bandwidth(REQUIRE_SERVED(request(pool, MOST_OF_POOL + 64))),
           "a request that would overflow the pool gets default memory",
           "it got high-bandwidth memory, beyond the pool's size");
}

CASE(limit_under_default_mem_fb, .rule = RULE_POOL_LIMIT, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW))
{
    expect_high_bandwidth_pool_to_hold(0);
}

CASE(default_memory_gives_no_credit, .rule = RULE_POOL_FALLBACK_NO_CREDIT,
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_HBW))
{
    expect_high_bandwidth_pool_to_hold(4);
}

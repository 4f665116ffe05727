/* The pool_size trait on one thread. */
#include "suites/conformance/common.h"

#include <string.h>

static const size_t block_sizes[] = { MOST_OF_POOL, 4097, 16 * KIB + 64 };

/* The live blocks of a pool never add up to more than its size, not even by one byte. */
CASE(limit, .rule = RULE_POOL_LIMIT, .rows = { EACH(block_sizes) }, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *pool = create_pool();
    const size_t held =
        EXPECT_EXHAUSTION(pool, ROW(block_sizes), POOL_BYTES, "the pool would overflow");

    /* Whatever the subject makes of the rest, it is not more than the rest. */
    EXPECT_REFUSES(pool, POOL_BYTES - held + 1,
                   "with the blocks that it holds, the pool would overflow by a byte");
}

static const struct {
    size_t size, pool;
} small_blocks[] = {
    { 1, 300 }, { 7, 2101 }, { 15, 4502 }, { 33, 9903 }, { 100, 30004 }, { 511, 153305 },
};

/* The limit also holds for hundreds of small blocks, in a pool of an odd size. */
CASE(limit_with_small_blocks, .rule = RULE_POOL_LIMIT, .rows = { EACH(small_blocks) },
     .routines = EVERY_ROUTINE)
{
    const size_t limit = ROW(small_blocks).pool;

    EXPECT_EXHAUSTION(create(POOL(limit), NULL_FB), ROW(small_blocks).size, limit,
                      "the pool would overflow");
}

/* The limit still holds after many requests were served and freed, or refused. */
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
    EXPECT_REFUSES(pool, POOL_BYTES - 16 * KIB + 1,
                   "with the blocks that it holds, the pool would overflow by a byte");
}

/*
 * The limit still holds after a request for nearly SIZE_MAX bytes. Added to what the pool holds,
 * such a size wraps around to less than that.
 */
CASE(limit_after_a_huge_request, .rule = RULE_POOL_LIMIT, .rows = { EACH(zero_or_one_hop) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 5)
{
    struct allocator *pool = create_pool();

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    if (request(chain_to(pool, ROW(zero_or_one_hop)), SIZE_MAX - 24 * KIB + 1))
        case_blocked(RULE_ALLOC_SIZE_OVERFLOW, "a size near SIZE_MAX is served");
    EXPECT_REFUSES(pool, POOL_BYTES - MOST_OF_POOL + 1,
                   "with the blocks that it holds, the pool would overflow by a byte");
}

static const size_t huge_sizes[] = { 4 * GIB + 64, 2 * GIB + 64 };

/* The limit holds for a pool whose size does not fit in 32 bits. */
CASE(limit_above_4_gib, .rule = RULE_POOL_LIMIT, .rows = { EACH(huge_sizes) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_REALLOC))
{
    REQUIRE_GIGABYTES();
    EXPECT_EXHAUSTION(create(POOL(6 * GIB), NULL_FB), ROW(huge_sizes), 6 * GIB,
                      "the pool would overflow");
}

static const size_t pool_sizes[] = { POOL_BYTES, 1, 100, 4095, 300 * KIB + 1 };

/* An empty pool refuses a request that exceeds its size, by a byte or by far. */
CASE(oversize, .rule = RULE_POOL_OVERSIZE, .rows = { EACH(pool_sizes) }, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL)
{
    static const size_t excesses[] = { 1, 64, 4096, 4 * GIB - 1, 4 * GIB, IMPOSSIBLE };
    struct allocator *pool = create(POOL(ROW(pool_sizes)), NULL_FB);

    /* Were a gigabyte served, a zeroing routine would go on to touch all of it. */
    for (size_t i = 0; i < (routine_zeroes(case_routine()) ? 3 : COUNT_OF(excesses)); i++)
        EXPECT_REFUSES(pool, ROW(pool_sizes) + excesses[i], "that is more than the whole pool");
}

/* A pool refuses a request that exceeds its size on every space, under every pair of traits. */
CASE(oversize_under_every_pair_of_traits, .rule = RULE_POOL_OVERSIZE,
     .rows = { EACH_PAIR(secondary_traits), EACH(memory_spaces) })
{
    struct allocator *pool = create_with_pair(ROW(memory_spaces), ROW(secondary_traits),
                                              SECOND_ROW(secondary_traits), POOL(1000), NULL_FB);

    EXPECT_REFUSES(pool, 1001, "that is more than the whole pool");
}

/* A pool of gigabytes refuses a request that exceeds its size. */
CASE(oversize_above_4_gib, .rule = RULE_POOL_OVERSIZE)
{
    EXPECT_REFUSES(create(POOL(4 * GIB), NULL_FB), 4 * GIB + 1, "that is more than the whole pool");
    EXPECT_REFUSES(create(POOL(5 * GIB), NULL_FB), 8 * GIB + 1, "that is more than the whole pool");
}

/* An empty pool of 1 MiB serves a quarter of its size. */
CASE(quarter_fits, .rule = RULE_POOL_USABLE, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 5)
{
    /* A space may be too small for it, pool or not. */
    REQUIRE_SERVES(create(POOL(SIZE_MAX / 2), NULL_FB), 256 * KIB);
    EXPECT_SERVES(create(POOL(MIB), NULL_FB), 256 * KIB, "that is a quarter of an empty pool");
}

static const size_t large_pool_sizes[] = { MIB,          2 * GIB,         4 * GIB,
                                           4 * GIB + 64, (size_t)1 << 40, IMPOSSIBLE,
                                           SIZE_MAX - 1 };

/* A pool serves small requests however large it is, even if its size does not fit in 32 bits. */
CASE(small_request_fits_any_large_pool, .rule = RULE_POOL_USABLE,
     .rows = { EACH(large_pool_sizes) }, .routines = EVERY_ROUTINE)
{
    struct allocator *pool = create(POOL(ROW(large_pool_sizes)), NULL_FB);

    REQUIRE_SERVES(DEFAULT_MEM, 16 * KIB);
    EXPECT_SERVED(request(pool, 16 * KIB), "the pool is far larger");
    EXPECT_SERVED(request(pool, 1), "the pool is nearly empty");
}

/* Records how much smaller than a pool the largest request is that fits it. */
CASE(overhead, .rule = RULE_POOL_OVERHEAD)
{
    struct allocator *pool = create_pool();
    size_t size = largest_fit(pool, POOL_BYTES);

    while (size < POOL_BYTES && serves(pool, size + 1))
        size++;
    case_note("the largest request that fits a pool of %zu bytes is %zu bytes smaller", POOL_BYTES,
              POOL_BYTES - size);
}

/* Records how much an allocator without pool_size serves, up to 64 MiB. */
CASE(default_size, .rule = RULE_POOL_DEFAULT_SIZE)
{
    struct allocator *allocator = create(NULL_FB);
    size_t size = KIB;

    while (size <= 64 * MIB && serves(allocator, size))
        size *= 4;
    case_note("without the trait, %s is %s", size_text(size > 64 * MIB ? 64 * MIB : size).text,
              size > 64 * MIB ? "served" : "refused");
}

/* A pool regains the room of the blocks that are freed. */
CASE(reclaims_freed_room, .rule = RULE_POOL_RECLAIM, .routines = EVERY_ROUTINE,
     .also_expects = NO_LOST_ROOM, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *pool = create_pool();
    const size_t size = nearly_largest_fit(pool);

    REQUIRE_SERVES(pool, size);
    EXPECT_SERVES(pool, size, "it fitted before, and that block is freed");
    for (int round = 0; round < 20; round++) {
        struct block *first = request(pool, 1001), *second = request(pool, 64);

        release(first);
        release(second);
    }
    EXPECT_SERVES(pool, size, "it fitted before, and every block is freed");
}

static const size_t repeated_sizes[] = { 1, 1001, 4096 };

/* A pool loses no room over hundreds of requests and frees, not even a byte each time. */
CASE(reclaims_every_byte, .rule = RULE_POOL_RECLAIM, .rows = { EACH(repeated_sizes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_LOST_ROOM)
{
    struct allocator *pool = create_pool();
    const size_t size = nearly_largest_fit(pool);

    REQUIRE_SERVES(pool, size);
    for (int round = 0; round < (case_under_valgrind() ? 8 : 400); round++)
        release(request(pool, ROW(repeated_sizes)));
    EXPECT_SERVES(pool, size, "it fitted before, and every block is freed");
}

/* A pool that was filled with small blocks serves a large one once they are all freed. */
CASE(reclaims_a_full_pool, .rule = RULE_POOL_RECLAIM, .routines = EVERY_ROUTINE,
     .also_expects = NO_LOST_ROOM)
{
    struct allocator *pool = create_pool();
    const size_t size = nearly_largest_fit(pool);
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

/* A pool regains the room of a block whose size does not fit in 32 bits. */
CASE(reclaims_above_4_gib, .rule = RULE_POOL_RECLAIM, .also_expects = NO_LOST_ROOM)
{
    REQUIRE_GIGABYTES();
    struct allocator *pool = create(POOL(6 * GIB), NULL_FB);

    REQUIRE_SERVES(pool, 4 * GIB + 64);
    EXPECT_SERVES(pool, 4 * GIB + 64, "it fitted before, and that block is freed");
}

/* Requests that a pool refuses take no room from it. */
CASE(own_refusals_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .routines = EVERY_ROUTINE,
     .also_expects = NO_LOST_ROOM, .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 2)
{
    struct allocator *pool = create_pool();
    const size_t size = nearly_largest_fit(pool);

    REQUIRE_SERVES(pool, size);
    REQUIRE_SERVES(pool, size);
    struct block *block = REQUIRE_SERVED(request(pool, size));

    for (int round = 0; round < 60; round++)
        release(request(pool, POOL_BYTES + 64 - size));
    release(block);
    release(request(pool, POOL_BYTES + 64));
    EXPECT_SERVES(pool, size, "it fitted before, and the failed requests hold nothing");
}

/* A block that fb_data serves takes no room from the pool that passed the request on. */
CASE(passing_on_costs_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .routines = EVERY_ROUTINE,
     .also_expects = NO_LOST_ROOM, .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *next = create(POOL(2 * POOL_BYTES), NULL_FB);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(next));

    /* While this is live, the second pool has no room for what the first should serve itself. */
    REQUIRE_SERVED(request(first, 2 * POOL_BYTES - 32 * KIB));
    EXPECT_SERVES(first, MOST_OF_POOL, "the block that it passed on is not in its own pool");
}

/* Requests that both pools of a chain refuse take no room from either. */
CASE(refusals_in_a_chain_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE,
     .routines = EVERY_ROUTINE, .also_expects = NO_LOST_ROOM)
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

static const unsigned hops_to_the_pool[] = { 0, 1, 2 };

/* Requests that fit the pool, but are too large for the system, take no room from the pool. */
CASE(impossible_requests_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE,
     .rows = { EACH(hops_to_the_pool) }, .routines = EVERY_ROUTINE, .also_expects = NO_LOST_ROOM,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 5)
{
    struct allocator *pool = create(POOL(2 * IMPOSSIBLE), NULL_FB),
                     *asked = chain_to(pool, ROW(hops_to_the_pool));

    REQUIRE_SERVES(pool, 64 * KIB);
    for (int i = 0; i < 2; i++)
        if (request(asked, IMPOSSIBLE - 24 * KIB))
            case_skip("a request for nearly 2^60 bytes did not fail");
    EXPECT_SERVES(pool, 64 * KIB, "the two failed requests hold nothing");
}

static const struct {
    const char *pattern;
    unsigned from_call;
} faults[] = { { "memory", 1 }, { "mlock", 1 }, { "memory", 2 } };

/* Requests that fail because a back end does take no room from the pool, and leak nothing. */
CASE(injected_refusals_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .rows = { EACH(faults) },
     .routines = EVERY_ROUTINE, .also_expects = NO_LOST_ROOM | NO_LEAK,
     .vary = VARY_SOURCE | VARY_SCOPE, .vary_one_in = 2)
{
    REQUIRE_SURVIVABLE_FAULTS();
    const char *pattern = ROW(faults).pattern;
    const size_t size = size_refused_under_fault(create(NULL_FB), pattern);
    struct allocator *pool = create(POOL(4 * size), NULL_FB);

    REQUIRE_SERVES(pool, 2 * size);
    REQUIRE_SERVES(pool, 2 * size);
    fail_from(pattern, ROW(faults).from_call);
    for (int round = 0; round < 4; round++)
        release(request(pool, size));
    if (!case_fault_fired())
        case_skip("not injectable: the requests never reached that point");
    EXPECT_SERVES(pool, 2 * size, "it fitted before, and the failed requests hold nothing");
}

/* A long chain is never named to omp_free here: following one is for free.after-fallback. */
static const struct {
    unsigned hops_between;
    bool by_name; /* Whether omp_free gets the first allocator, or omp_null_allocator. */
} frees[] = { { 0, true }, { 0, false }, { 2, false }, { 2, false } };

/* Freeing a block that a fallback served adds no room to the pool that passed the request on. */
CASE(fallback_blocks_give_no_credit, .rule = RULE_POOL_FALLBACK_NO_CREDIT, .rows = { EACH(frees) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = create_pool();
    struct allocator *first =
        create(POOL(POOL_BYTES / 2), FALLS_TO(chain_to(last, ROW(frees).hops_between)));

    /* Held throughout, since a counter may refuse to go below zero. */
    REQUIRE_SERVED(request(first, 16 * KIB));
    for (int round = 0; round < 6; round++) {
        struct block *block = request(first, MOST_OF_POOL);

        if (block)
            release_with(block, ROW(frees).by_name ? first : NULL_HANDLE);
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

/* A high-bandwidth pool with default_mem_fb gives default memory for what exceeds its size. */
CASE(limit_under_default_mem_fb, .rule = RULE_POOL_LIMIT, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW))
{
    expect_high_bandwidth_pool_to_hold(0);
}

/* Freeing blocks that default_mem_fb served adds no room to a high-bandwidth pool. */
CASE(default_memory_gives_no_credit, .rule = RULE_POOL_FALLBACK_NO_CREDIT,
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_HBW))
{
    expect_high_bandwidth_pool_to_hold(4);
}

/* The fallback trait, when a pool is what refuses. */
#include "suites/conformance/common.h"

/* Under null_fb a request that the pool cannot hold gives NULL every time, and harms no block. */
CASE(null_fb_gives_null, .rule = RULE_FALLBACK_NULL, .routines = EVERY_ROUTINE,
     .also_expects = NO_OVERLAP, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *pool = create_pool();
    struct block *block = request(pool, MOST_OF_POOL);

    fill_ends(block);
    for (int again = 0; again < 3; again++) {
        EXPECT_REFUSES(pool, POOL_BYTES + 64, "it is too large, and the fallback is null_fb");
        if (!block)
            continue;
        EXPECT_REFUSES(pool, MOST_OF_POOL, "the pool is too full, and the fallback is null_fb");
        EXPECT_INTACT(block, "a failure does not touch other blocks");
    }
}

/* Under abort_fb a request that exceeds the whole pool ends the program. */
CASE(abort_fb_ends_the_program, .rule = RULE_FALLBACK_ABORT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 5)
{
    if (serves(create(TINY_POOL, NULL_FB), MODEST))
        case_blocked(RULE_POOL_OVERSIZE, "the request does not fail under null_fb");
    EXPECT_ABORT(request(create(TINY_POOL, ABORT_FB), MODEST), "it fails under abort_fb");
}

/* Under abort_fb a request that exceeds what is left of the pool ends the program. */
CASE(abort_fb_when_filled, .rule = RULE_FALLBACK_ABORT)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), ABORT_FB);

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    EXPECT_ABORT(request(pool, MOST_OF_POOL), "the pool is too full, under abort_fb");
}

static void expect_default_memory_behind(struct allocator *allocator, const char *why)
{
    static const size_t sizes[] = { MODEST, 33, 9001 };
    struct block *blocks[COUNT_OF(sizes)];

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        REQUIRE_SERVES(DEFAULT_MEM, sizes[i]);
        blocks[i] = EXPECT_SERVED(request(allocator, sizes[i]), why);
        EXPECT_BACKED(blocks[i]);
        fill_ends(blocks[i]);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        EXPECT_INTACT(blocks[i], "nothing else wrote to it");
}

static const struct {
    size_t size, filled;
} exhausted_pools[] = {
    { .size = 16 },
    { .size = 16 * KIB, .filled = 15 * KIB },
};

/* Under default_mem_fb a request that the pool cannot hold gets default memory. */
CASE(default_mem_fb_delivers, .rule = RULE_FALLBACK_DEFAULT_MEM, .rows = { EACH(exhausted_pools) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *pool = create(POOL(ROW(exhausted_pools).size), DEFAULT_MEM_FB);

    if (ROW(exhausted_pools).filled > 0)
        request(pool, ROW(exhausted_pools).filled);
    expect_default_memory_behind(pool, "the pool's limit does not bind default memory");
}

static const size_t large_sizes[] = { 3 * MIB, 4 * GIB + 64 };

/* default_mem_fb also serves megabytes, and sizes that do not fit in 32 bits. */
CASE(default_mem_fb_delivers_much, .rule = RULE_FALLBACK_DEFAULT_MEM, .rows = { EACH(large_sizes) })
{
    const size_t size = case_under_valgrind() ? 3 * MIB : ROW(large_sizes);

    REQUIRE_SERVES(DEFAULT_MEM, size);
    REQUIRE_SERVES(create(NULL_FB), size);
    EXPECT_SERVES(create(POOL(POOL_BYTES), DEFAULT_MEM_FB), size, "default memory serves it");
}

static const struct route routes_to_default_memory[] = {
    { CREATED(DEFAULT_MEM_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 2 },
};

/* When default memory fails too, default_mem_fb gives NULL. */
CASE(default_mem_fb_ends_in_null, .rule = RULE_FALLBACK_DEFAULT_MEM_THEN_NULL,
     .rows = { EACH(routes_to_default_memory) }, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(routes_to_default_memory));

    EXPECT_REFUSES(allocator, IMPOSSIBLE, "the second try fails too, and has null_fb");
}

static const struct route routes_past_a_tiny_pool[] = {
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 },
    { CREATED(TINY_POOL) },
};

/* default_mem_fb goes to the default memory space, and not to the current default allocator. */
CASE(default_mem_fb_ignores_the_default, .rule = RULE_FALLBACK_DEFAULT_MEM_NOT_ICV,
     .rows = { EACH(routes_past_a_tiny_pool) }, .routines = EVERY_ROUTINE, .vary = VARY_BUT_HANDLE,
     .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(routes_past_a_tiny_pool));

    REQUIRE_SERVES(allocator, MODEST);
    set_default(create_on(SPACE_DEFAULT, TINY_POOL, NULL_FB));
    EXPECT_SERVES(allocator, MODEST,
                  "the second try goes to the default space, not the default allocator");
}

/* An allocator without a fallback trait behaves as with default_mem_fb. */
CASE(no_trait_means_default_mem_fb, .rule = RULE_FALLBACK_DEFAULT_TRAIT,
     .rows = { EACH(zero_or_one_hop) }, .routines = EVERY_ROUTINE, .vary = VARY_ALL & ~VARY_HISTORY,
     .vary_one_in = 2)
{
    REQUIRE_SERVES(chain_to(create(TINY_POOL, DEFAULT_MEM_FB), ROW(zero_or_one_hop)), MODEST);
    expect_default_memory_behind(chain_to(create(TINY_POOL), ROW(zero_or_one_hop)),
                                 "without the trait the fallback is default_mem_fb");
}

static void expect_pool_behind(struct allocator *first, struct allocator *last)
{
    struct block *block = request(first, MOST_OF_POOL);

    EXPECT_SERVED(block, "the last allocator of the chain has room");
    EXPECT_BACKED(block);
    fill_ends(block);
    EXPECT_REFUSES(last, MOST_OF_POOL, "the block that it served through the chain fills its pool");
    EXPECT_REFUSES(first, MOST_OF_POOL, "no pool has room, and the last has null_fb");
    EXPECT_INTACT(block, "nothing else wrote to it");
}

/* Whether fb_data has the trial's space and traits too, or is a plain pool. */
static const bool fb_data_is_varied[] = { true, false };

/* Under allocator_fb a request that the pool cannot hold goes to fb_data, and is charged there. */
CASE(allocator_fb_passes_on, .rule = RULE_FALLBACK_ALLOCATOR, .rows = { EACH(fb_data_is_varied) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = ROW(fb_data_is_varied)
                                 ? create_pool()
                                 : create_on(SPACE_DEFAULT, POOL(POOL_BYTES), NULL_FB);

    expect_pool_behind(create(POOL(16 * KIB), FALLS_TO(last)), last);
}

/* allocator_fb passes on a size that does not fit in 32 bits. */
CASE(allocator_fb_passes_on_much, .rule = RULE_FALLBACK_ALLOCATOR)
{
    const size_t size = case_under_valgrind() ? 3 * MIB : 4 * GIB + 64;
    struct allocator *last = create(POOL(size + size / 2), NULL_FB);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(last));

    REQUIRE_WORKING_POOLS();
    REQUIRE_SERVES(create_twin(last), size);
    fill_ends(EXPECT_SERVED(request(first, size), "fb_data has room"));
    EXPECT_REFUSES(first, size, "neither pool has room");
}

static void require_one_hop(void)
{
    const unsigned mark = case_begin_unlogged();
    struct allocator *last = create_pool(), *first = chain_to(last, 1);

    if (!serves(first, MOST_OF_POOL) || serves(first, POOL_BYTES + 64))
        case_blocked(RULE_FALLBACK_ALLOCATOR, "even one hop does not work");
    destroy(first);
    destroy(last);
    case_end_unlogged(mark);
}

static const unsigned chain_lengths[] = { 2, 3, 4, 9 };

/* A request is passed along a chain of fallbacks to the pool at its end. */
CASE(chain_ends_in_a_pool, .rule = RULE_FALLBACK_CHAIN, .rows = { EACH(chain_lengths) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    require_one_hop();
    struct allocator *last = create_pool();

    expect_pool_behind(chain_to(last, ROW(chain_lengths)), last);
}

static const unsigned long_chain_lengths[] = { 40, 200 };

/* A request is passed along a chain of fallbacks however long that is. */
CASE(long_chain, .rule = RULE_FALLBACK_CHAIN, .rows = { EACH(long_chain_lengths) })
{
    REQUIRE_WORKING_POOLS();
    require_one_hop();
    struct allocator *last = create_pool();

    expect_pool_behind(chain_to(last, ROW(long_chain_lengths)), last);
}

/* The first pool of a chain that has room serves the request, so they fill up in order. */
CASE(chain_stops_where_there_is_room, .rule = RULE_FALLBACK_CHAIN, .routines = EVERY_ROUTINE)
{
    struct allocator *pools[5];

    REQUIRE_WORKING_POOLS();
    require_one_hop();
    pools[0] = create_pool();
    for (size_t i = 1; i < COUNT_OF(pools); i++)
        pools[i] = create(POOL(POOL_BYTES), FALLS_TO(pools[i - 1]));
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        EXPECT_SERVES(pools[0], MOST_OF_POOL, "the pools before it have had room so far");
        EXPECT_SERVED(request(pools[COUNT_OF(pools) - 1], MOST_OF_POOL), "one pool still has room");
    }
    EXPECT_REFUSES(pools[COUNT_OF(pools) - 1], MOST_OF_POOL, "every pool is too full");
}

static const unsigned hops_to_the_last[] = { 1, 3, 4, 9 };

/* A chain whose last allocator has default_mem_fb ends in default memory. */
CASE(chain_ends_in_default_memory, .rule = RULE_FALLBACK_CHAIN, .rows = { EACH(hops_to_the_last) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 5)
{
    struct allocator *last = create(TINY_POOL, DEFAULT_MEM_FB);

    REQUIRE_SERVES(last, MODEST);
    expect_default_memory_behind(chain_to(last, ROW(hops_to_the_last)),
                                 "the last allocator has default_mem_fb");
}

static const unsigned hops_to_abort[] = { 2, 5 };

/* A chain whose last allocator has abort_fb ends the program when that one fails too. */
CASE(chain_ends_in_abort, .rule = RULE_FALLBACK_CHAIN, .rows = { EACH(hops_to_abort) },
     .routines = EVERY_ROUTINE)
{
    if (serves(chain_to(create(TINY_POOL, NULL_FB), 1), MODEST))
        case_blocked(RULE_FALLBACK_ALLOCATOR, "even one hop does not fail");
    EXPECT_ABORT(request(chain_to(create(TINY_POOL, ABORT_FB), ROW(hops_to_abort)), MODEST),
                 "the last allocator fails too, and has abort_fb");
}

static const unsigned hops_to_predefined[] = { 1, 3 };

/* Any predefined allocator can be fb_data, and then answers as it does when asked directly. */
CASE(to_a_predefined_allocator, .rule = RULE_FALLBACK_PREDEFINED,
     .rows = { EACH(hops_to_predefined), EACH(predefined_allocators) }, .routines = EVERY_ROUTINE,
     .settings = EVERY_SETTING, .vary = VARY_HANDLE | VARY_THREAD)
{
    struct allocator *last = case_predefined(ROW(predefined_allocators));

    REQUIRE_SERVES(last, MODEST);
    REQUIRE_SERVES(chain_to(create(NO_TRAIT), ROW(hops_to_predefined)), MODEST);
    struct allocator *first = chain_to(last, ROW(hops_to_predefined));

    EXPECT_SERVES(first, MODEST, "a direct request to fb_data is served");
    if (!serves(last, IMPOSSIBLE))
        EXPECT_REFUSES(first, IMPOSSIBLE, "a direct request to fb_data gives NULL");
}

/* abort_fb does not end the program for a request that fits the pool. */
CASE(no_abort_while_there_is_room, .rule = RULE_FALLBACK_ONLY_ON_FAILURE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .vary_one_in = 2)
{
    const size_t size = nearly_largest_fit(create_pool());
    struct allocator *pool = create(POOL(POOL_BYTES), ABORT_FB);

    EXPECT_SERVES(pool, size, "the same allocator with null_fb serves it");
    REQUIRE_SERVES(create_pool(), 1);
    EXPECT_SERVES(create_twin(pool), 1, "the same allocator with null_fb serves it");
}

/* A created allocator serves something itself, and does not leave all to its fallback. */
CASE(created_allocator_serves, .rule = RULE_FALLBACK_ONLY_ON_FAILURE, .routines = EVERY_ROUTINE)
{
    struct allocator *allocator = create(NULL_FB);

    REQUIRE_SERVES(DEFAULT_MEM, 64);
    EXPECT_SERVES(allocator, 64,
                  "omp_default_mem_alloc has the same space and traits, and serves it");
}

static const bool nearly_fills_the_pool[] = { true, false };

/* allocator_fb does not pass on a request that fits the first pool. */
CASE(no_passing_on_while_there_is_room, .rule = RULE_FALLBACK_ONLY_ON_FAILURE,
     .rows = { EACH(nearly_fills_the_pool) }, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *next = create_pool();
    const size_t size = nearly_largest_fit(next);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(next));

    REQUIRE_SERVED(request(first, ROW(nearly_fills_the_pool) ? size : 16 * KIB + 1));
    EXPECT_SERVES(next, size, "the first allocator had room for its request");
}

/* After failed requests, an allocator still serves one that fits. */
CASE(failure_is_not_sticky, .rule = RULE_FALLBACK_NOT_STICKY, .rows = { EACH(zero_or_two_hops) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 2)
{
    struct allocator *allocator = chain_to(create_pool(), ROW(zero_or_two_hops));

    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    for (int failure = 0; failure < 20; failure++) {
        if (request(allocator, failure == 1 ? IMPOSSIBLE : POOL_BYTES + 64))
            case_blocked(RULE_POOL_OVERSIZE, "a null_fb pool serves more than its size");
        if (failure < 2 || failure == 19)
            EXPECT_SERVES(allocator, MOST_OF_POOL, "it fitted before the failure");
    }
}

/* After passing a request on, an allocator still serves the next one from its own pool. */
CASE(passing_on_is_not_sticky, .rule = RULE_FALLBACK_NOT_STICKY, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 5)
{
    struct allocator *next = create(POOL(2 * POOL_BYTES), NULL_FB);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(next));

    REQUIRE_SERVES(first, MOST_OF_POOL);
    REQUIRE_SERVES(first, POOL_BYTES + 64);
    REQUIRE_SERVED(request(create_twin(next), 96 * KIB));
    REQUIRE_SERVED(request(next, 96 * KIB));
    EXPECT_SERVES(first, MOST_OF_POOL, "its own pool is empty, though fb_data is full");
}

static const bool fb_data_is_created[] = { true, false };

/* fb_data has no effect unless the fallback is allocator_fb. */
CASE(fb_data_without_allocator_fb, .rule = RULE_FALLBACK_DATA_IGNORED,
     .rows = { EACH(fb_data_is_created) }, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *unused = ROW(fb_data_is_created) ? create_pool() : DEFAULT_MEM;

    EXPECT_REFUSES(create(TINY_POOL, NULL_FB, FB_DATA(unused)), MODEST, "the fallback is null_fb");
    EXPECT_REFUSES(create(FB_DATA(unused), TINY_POOL, NULL_FB), MODEST, "the fallback is null_fb");

    struct allocator *full = create(TINY_POOL, NULL_FB);

    REQUIRE_SERVES(create(TINY_POOL), MODEST);
    EXPECT_SERVES(create(TINY_POOL, DEFAULT_MEM_FB, FB_DATA(full)), MODEST,
                  "the fallback is default_mem_fb");
    EXPECT_SERVES(create(TINY_POOL, FB_DATA(full)), MODEST, "the fallback is default_mem_fb");
}

/* Under abort_fb a failure ends the program, even if fb_data is given and has room. */
CASE(fb_data_does_not_avert_abort, .rule = RULE_FALLBACK_DATA_IGNORED)
{
    REQUIRE_WORKING_POOLS();
    EXPECT_ABORT(request(create(TINY_POOL, ABORT_FB, FB_DATA(DEFAULT_MEM)), MODEST),
                 "the fallback is abort_fb");
}

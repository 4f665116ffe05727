/* The fallback trait, when a pool is what refuses. */
#include "suites/conformance/common.h"

CASE(null_fb_gives_null, .rule = RULE_FALLBACK_NULL, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 2, .also_expects = WATCH_OVERLAP)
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

CASE(abort_fb_ends_the_program, .rule = RULE_FALLBACK_ABORT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 5)
{
    if (serves(create(TINY_POOL, NULL_FB), MODEST))
        case_skip("a null_fb twin does not fail: see pool.oversize and fallback.null");
    EXPECT_ABORT(request(create(TINY_POOL, ABORT_FB), MODEST), "it fails under abort_fb");
}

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

CASE(default_mem_fb_delivers, .rule = RULE_FALLBACK_DEFAULT_MEM, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    struct allocator *pool = create(POOL(row.number == 0 ? 16 : 16 * KIB), DEFAULT_MEM_FB);

    if (row.number == 1)
        request(pool, 15 * KIB);
    expect_default_memory_behind(pool, "the pool's limit does not bind default memory");
}

CASE(default_mem_fb_delivers_much, .rule = RULE_FALLBACK_DEFAULT_MEM, .rows = { TIMES(2) })
{
    const size_t size = row.number == 0 || case_under_valgrind() ? 3 * MIB : 4 * GIB + 64;

    REQUIRE_SERVES(DEFAULT_MEM, size);
    REQUIRE_SERVES(create(NULL_FB), size);
    EXPECT_SERVES(create(POOL(POOL_BYTES), DEFAULT_MEM_FB), size, "default memory serves it");
}

CASE(default_mem_fb_ends_in_null, .rule = RULE_FALLBACK_DEFAULT_MEM_THEN_NULL,
     .routines = EVERY_ROUTINE, .vary = VARY_ALL & ~VARY_HISTORY, .rows = { TIMES(3) },
     .vary_one_in = 2)
{
    struct allocator *allocator =
        row.number == 0 ? create(DEFAULT_MEM_FB)
                        : chain_to(create(TINY_POOL, DEFAULT_MEM_FB), 2 * row.number - 2);

    EXPECT_REFUSES(allocator, IMPOSSIBLE, "the second try fails too, and has null_fb");
}

CASE(default_mem_fb_ignores_the_default, .rule = RULE_FALLBACK_DEFAULT_MEM_NOT_ICV,
     .routines = EVERY_ROUTINE, .vary = VARY_BUT_HANDLE, .rows = { TIMES(3) }, .vary_one_in = 2)
{
    struct allocator *allocator = row.number == 2
                                      ? create(TINY_POOL)
                                      : chain_to(create(TINY_POOL, DEFAULT_MEM_FB), 3 * row.number);

    REQUIRE_SERVES(allocator, MODEST);
    set_default(create_on(SPACE_DEFAULT, TINY_POOL, NULL_FB));
    EXPECT_SERVES(allocator, MODEST,
                  "the second try goes to the default space, not the default allocator");
}

CASE(no_trait_means_default_mem_fb, .rule = RULE_FALLBACK_DEFAULT_TRAIT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_SERVES(chain_to(create(TINY_POOL, DEFAULT_MEM_FB), row.number), MODEST);
    expect_default_memory_behind(chain_to(create(TINY_POOL), row.number),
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

CASE(allocator_fb_passes_on, .rule = RULE_FALLBACK_ALLOCATOR, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    /* The second allocator is of the trial's kind, or a plain one. */
    struct allocator *last =
        row.number == 0 ? create_pool() : create_on(SPACE_DEFAULT, POOL(POOL_BYTES), NULL_FB);

    expect_pool_behind(create(POOL(16 * KIB), FALLS_TO(last)), last);
}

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

static const unsigned depths[] = { 2, 3, 4, 9, 40, 200 };

static void require_one_hop(void)
{
    const unsigned mark = case_begin_unlogged();
    struct allocator *last = create_pool(), *first = chain_to(last, 1);

    if (!serves(first, MOST_OF_POOL) || serves(first, POOL_BYTES + 64))
        case_skip("even one hop does not work: see fallback.allocator");
    destroy(first);
    destroy(last);
    case_end_unlogged(mark);
}

CASE(chain_ends_in_a_pool, .rule = RULE_FALLBACK_CHAIN, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(4) }, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    require_one_hop();
    struct allocator *last = create_pool();

    expect_pool_behind(chain_to(last, depths[row.number]), last);
}

CASE(long_chain, .rule = RULE_FALLBACK_CHAIN, .rows = { TIMES(2) })
{
    REQUIRE_WORKING_POOLS();
    require_one_hop();
    struct allocator *last = create_pool();

    expect_pool_behind(chain_to(last, depths[4 + row.number]), last);
}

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

CASE(chain_ends_in_default_memory, .rule = RULE_FALLBACK_CHAIN, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(4) }, .vary_one_in = 5)
{
    struct allocator *last = create(TINY_POOL, DEFAULT_MEM_FB);

    REQUIRE_SERVES(last, MODEST);
    expect_default_memory_behind(chain_to(last, row.number == 0 ? 1 : depths[row.number]),
                                 "the last allocator has default_mem_fb");
}

CASE(chain_ends_in_abort, .rule = RULE_FALLBACK_CHAIN, .routines = EVERY_ROUTINE,
     .rows = { TIMES(2) })
{
    if (serves(chain_to(create(TINY_POOL, NULL_FB), 1), MODEST))
        case_skip("even one hop does not fail: see fallback.allocator");
    EXPECT_ABORT(request(chain_to(create(TINY_POOL, ABORT_FB), 2 + 3 * row.number), MODEST),
                 "the last allocator fails too, and has abort_fb");
}

CASE(to_a_predefined_allocator, .rule = RULE_FALLBACK_PREDEFINED, .routines = EVERY_ROUTINE,
     .rows = { TIMES(2 * PREDEFINED_COUNT) }, .settings = EVERY_SETTING,
     .vary = VARY_HANDLE | VARY_THREAD)
{
    struct allocator *last = nth_predefined(row.number % PREDEFINED_COUNT);

    REQUIRE_SERVES(last, MODEST);
    REQUIRE_SERVES(chain_to(create(NO_TRAIT), 1 + row.number / PREDEFINED_COUNT * 2), MODEST);
    struct allocator *first = chain_to(last, 1 + row.number / PREDEFINED_COUNT * 2);

    EXPECT_SERVES(first, MODEST, "a direct request to fb_data is served");
    if (!serves(last, IMPOSSIBLE))
        EXPECT_REFUSES(first, IMPOSSIBLE, "a direct request to fb_data gives NULL");
}

CASE(no_abort_while_there_is_room, .rule = RULE_FALLBACK_ONLY_ON_FAILURE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .vary_one_in = 2)
{
    const size_t size = tight_fit(create_pool());
    struct allocator *pool = create(POOL(POOL_BYTES), ABORT_FB);

    EXPECT_SERVES(pool, size, "a twin with null_fb serves it");
    EXPECT_SERVES(create_twin(pool), 1, "a twin with null_fb serves more");
}

CASE(no_passing_on_while_there_is_room, .rule = RULE_FALLBACK_ONLY_ON_FAILURE,
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *next = create_pool();
    const size_t size = tight_fit(next);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(next));

    REQUIRE_SERVED(request(first, row.number == 0 ? size : 16 * KIB + 1));
    EXPECT_SERVES(next, size, "the first allocator had room for its request");
}

CASE(failure_is_not_sticky, .rule = RULE_FALLBACK_NOT_STICKY, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    struct allocator *allocator = chain_to(create_pool(), 2 * row.number);

    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    for (int failure = 0; failure < 20; failure++) {
        if (request(allocator, failure == 1 ? IMPOSSIBLE : POOL_BYTES + 64))
            case_skip("a null_fb pool serves more than its size: see pool.oversize");
        if (failure < 2 || failure == 19)
            EXPECT_SERVES(allocator, MOST_OF_POOL, "it fitted before the failure");
    }
}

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

CASE(fb_data_without_allocator_fb, .rule = RULE_FALLBACK_DATA_IGNORED, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *unused = row.number == 0 ? create_pool() : DEFAULT_MEM;

    EXPECT_REFUSES(create(TINY_POOL, NULL_FB, FB_DATA(unused)), MODEST, "the fallback is null_fb");
    EXPECT_REFUSES(create(FB_DATA(unused), TINY_POOL, NULL_FB), MODEST, "the fallback is null_fb");

    struct allocator *full = create(TINY_POOL, NULL_FB);

    REQUIRE_SERVES(create(TINY_POOL), MODEST);
    EXPECT_SERVES(create(TINY_POOL, DEFAULT_MEM_FB, FB_DATA(full)), MODEST,
                  "the fallback is default_mem_fb");
    EXPECT_SERVES(create(TINY_POOL, FB_DATA(full)), MODEST, "the fallback is default_mem_fb");
}

CASE(fb_data_does_not_avert_abort, .rule = RULE_FALLBACK_DATA_IGNORED)
{
    REQUIRE_WORKING_POOLS();
    EXPECT_ABORT(request(create(TINY_POOL, ABORT_FB, FB_DATA(DEFAULT_MEM)), MODEST),
                 "the fallback is abort_fb");
}

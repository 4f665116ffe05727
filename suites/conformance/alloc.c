/* What every request promises. */
#include "suites/conformance/common.h"

static void use_whole(struct block *block)
{
    EXPECT_BACKED(block);
    fill(block);
}

static void expect_usable(struct allocator *allocator)
{
    const struct survey live = survey(allocator, use_whole);

    for (size_t i = 0; i < SURVEY_BLOCKS; i++) {
        EXPECT_INTACT(live.blocks[i], "nothing else wrote to it");
        release(live.blocks[i]);
    }
    EXPECT_SURVIVAL();
}

CASE(usable_by_every_route, .rule = RULE_ALLOC_USABLE, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 5, .also_expects = WATCH_OVERLAP)
{
    expect_usable(route(row.number));
}

CASE(usable_when_predefined, .rule = RULE_ALLOC_USABLE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING, .also_expects = WATCH_OVERLAP)
{
    expect_usable(nth_predefined(row.number));
}

static void expect_neighbours_usable(struct allocator *allocator, size_t size, size_t edge)
{
    struct block *blocks[2];

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = REQUIRE_SERVED(request(allocator, size));
        EXPECT_BACKED(blocks[i]);
        HERE(case_fill(blocks[i], edge));
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        EXPECT_INTACT(blocks[i], "nothing else wrote to it");
        release(blocks[i]);
    }
}

CASE(usable_at_every_small_size, .rule = RULE_ALLOC_USABLE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(33) }, .also_expects = WATCH_OVERLAP)
{
    for (size_t size = 1 + 8 * row.number; size <= 8 + 8 * row.number; size++)
        expect_neighbours_usable(DEFAULT_MEM, size, size);
}

CASE(usable_around_powers_of_two, .rule = RULE_ALLOC_USABLE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(14) }, .also_expects = WATCH_OVERLAP)
{
    const size_t power = (size_t)512 << row.number;

    if (power > 128 * KIB && ONLY(case_routine()) & ZEROING_ROUTINES)
        return;
    for (size_t size = power - 1; size <= power + 1; size++)
        expect_neighbours_usable(DEFAULT_MEM, size, 4096);
}

CASE(usable_at_every_alignment, .rule = RULE_ALLOC_USABLE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(14) }, .also_expects = WATCH_OVERLAP)
{
    struct allocator *allocator = create(ALIGNMENT((size_t)8 << row.number));

    expect_neighbours_usable(allocator, 1, 1);
    expect_neighbours_usable(allocator, 4097, 4097);
    expect_neighbours_usable(allocator, (size_t)8 << row.number, 4096);
}

CASE(usable_under_every_pair_of_traits, .rule = RULE_ALLOC_USABLE,
     .rows = { TIMES(COMBINATION_COUNT) }, .also_expects = WATCH_OVERLAP)
{
    expect_neighbours_usable(create_combination(row.number, NO_TRAIT), 1001, 1001);
}

CASE(usable_above_4_gib, .rule = RULE_ALLOC_USABLE, .rows = { TIMES(3) },
     .also_expects = WATCH_OVERLAP,
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_REALLOC))
{
    REQUIRE_GIGABYTES();
    expect_neighbours_usable(row.number == 0 ? DEFAULT_MEM : route(2 * row.number - 2),
                             4 * GIB + 4096, 4096);
}

/* The case API compares each new block with all that are live. */
static void expect_apart(struct block *block)
{
    fill_ends(block);
    EXPECT_SURVIVAL();
}

CASE(disjoint_across_allocators, .rule = RULE_ALLOC_DISJOINT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 11,
     .also_expects = WATCH_OVERLAP)
{
    struct allocator *allocators[] = { route(row.number), route((row.number + 3) % ROUTE_COUNT),
                                       nth_predefined(row.number) };
    struct survey live[COUNT_OF(allocators)];

    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        live[i] = survey(allocators[i], expect_apart);
    for (size_t i = 0; i < SURVEY_BLOCKS; i += 2)
        release(live[0].blocks[i]);
    survey(allocators[0], expect_apart);
    for (size_t i = 0; i < SURVEY_BLOCKS; i++)
        EXPECT_INTACT(live[1].blocks[i], "no other block overlaps it");
}

CASE(disjoint_in_numbers, .rule = RULE_ALLOC_DISJOINT, .rows = { TIMES(3) },
     .also_expects = WATCH_OVERLAP)
{
    static const size_t sizes[] = { 1, 24, 100 };

    for (int i = 0; i < (case_under_valgrind() ? 30 : 600); i++)
        expect_apart(REQUIRE_SERVED(request(DEFAULT_MEM, sizes[row.number])));
}

CASE(null_handle_has_the_defaults_traits, .rule = RULE_ALLOC_NULL_ALLOCATOR,
     .routines = EVERY_ROUTINE, .vary = VARY_BUT_HANDLE, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048));
    struct allocator *chosen = chain_to(pool, row.number);
    struct block *block = REQUIRE_SERVED(request(chosen, MOST_OF_POOL));

    if (!is_aligned(block, 2048) || serves(pool, MOST_OF_POOL))
        case_skip("the traits do not act even when the allocator is named");
    release(block);
    REQUIRE_SERVES(pool, MOST_OF_POOL);
    release(request(NULL_HANDLE, MODEST)); /* A subject must not remember this one. */
    set_default(chosen);
    block = EXPECT_SERVED(request(NULL_HANDLE, MOST_OF_POOL), "the default allocator has room");
    EXPECT_ALIGNED(block, 2048, "that is the default allocator's alignment");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "the request through the null handle fills its pool");
    EXPECT_REFUSES(NULL_HANDLE, MOST_OF_POOL, "the default allocator is full, and has null_fb");
    release_with(block, chosen);
    set_default(DEFAULT_MEM);
    REQUIRE_SERVES(DEFAULT_MEM, POOL_BYTES + 64);
    EXPECT_SERVES(NULL_HANDLE, POOL_BYTES + 64, "the default allocator has changed again");
}

CASE(named_allocator_wins, .rule = RULE_ALLOC_EXPLICIT_WINS, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT + 2) }, .vary = VARY_THREAD)
{
    struct allocator *named = row.number < PREDEFINED_COUNT ? nth_predefined(row.number)
                                                            : route(row.number - PREDEFINED_COUNT);
    struct allocator *tiny = create(TINY_POOL, NULL_FB);

    REQUIRE_WORKING_POOLS();
    REQUIRE_SERVES(named, MODEST);
    set_default(tiny);
    EXPECT_SERVES(named, MODEST, "it did before the default allocator became a tiny pool");
    set_default(named);
    EXPECT_REFUSES(tiny, MODEST, "the named allocator is too small, whatever the default is");
}

CASE(size_zero_gives_null, .rule = RULE_ALLOC_ZERO_SIZE, .vary = VARY_ALL, .rows = { TIMES(3) },
     .vary_one_in = 2, .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC))
{
    EXPECT_REFUSES(route(2 * row.number + row.number % 2), 0, "the size is 0");
}

CASE(size_zero_gives_null_when_predefined, .rule = RULE_ALLOC_ZERO_SIZE,
     .rows = { TIMES(PREDEFINED_COUNT) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC), .vary = VARY_HANDLE)
{
    EXPECT_REFUSES(nth_predefined(row.number), 0, "the size is 0");
}

CASE(size_zero_is_no_failure, .rule = RULE_ALLOC_ZERO_NO_FALLBACK, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(3) }, .vary_one_in = 2)
{
    struct allocator *allocator =
        row.number == 0 ? create(ABORT_FB) : chain_to(create(POOL(1), ABORT_FB), row.number - 1);

    if (case_routine() == ROUTINE_ALIGNED_CALLOC && case_level() < SPEC_6_0)
        allocator = create(ABORT_FB, POOL(MIB)); /* It may still serve an empty block. */
    release(request(allocator, 0));
    EXPECT_SURVIVAL();
}

CASE(size_near_the_maximum, .rule = RULE_ALLOC_SIZE_OVERFLOW, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(4) }, .vary_one_in = 5)
{
    struct allocator *allocator = row.number == 0   ? create(NULL_FB)
                                  : row.number == 1 ? create_pool()
                                  : row.number == 2 ? create(TINY_POOL, DEFAULT_MEM_FB)
                                                    : chain_to(create(NULL_FB, ALIGNMENT(4096)), 1);

    request(allocator, 8); /* A subject's own heap may take other paths once it has a block. */
    for (size_t gap = 0; gap < 20000; gap = gap < 16 ? gap + 1 : gap + gap / 3)
        EXPECT_REFUSES(allocator, SIZE_MAX - gap, "no machine has that much");
    EXPECT_REFUSES(allocator, SIZE_MAX - 63, "no machine has that much");
    EXPECT_REFUSES(allocator, SIZE_MAX / 2 + 65, "no machine has that much");
}

CASE(size_near_the_maximum_when_predefined, .rule = RULE_ALLOC_SIZE_OVERFLOW,
     .rows = { TIMES(PREDEFINED_COUNT) })
{
    for (size_t gap = 0; gap < 160; gap++)
        EXPECT_REFUSES(nth_predefined(row.number), SIZE_MAX - gap, "no machine has that much");
}

CASE(size_near_the_maximum_aborts, .rule = RULE_ALLOC_SIZE_OVERFLOW, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW))
{
    EXPECT_ABORT(request(create(ABORT_FB), SIZE_MAX - 7), "it cannot be served, under abort_fb");
}

/* What every request promises. */
#include "suites/conformance/common.h"

static void use_whole(struct block *block)
{
    EXPECT_BACKED(block);
    fill(block);
}

static void expect_usable(struct allocator *allocator)
{
    const struct mixed_blocks live = request_mixed_sizes(allocator, use_whole);

    for (size_t i = 0; i < MIXED_SIZE_COUNT; i++) {
        EXPECT_INTACT(live.blocks[i], "nothing else wrote to it");
        release(live.blocks[i]);
    }
    EXPECT_SURVIVAL();
}

/* Every byte of a block can be written and read back, whichever allocator ends up serving it. */
CASE(usable_by_every_route, .rule = RULE_ALLOC_USABLE, .rows = { EACH(routes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP, .vary = VARY_ALL, .vary_one_in = 5)
{
    expect_usable(create_route(ROW(routes)));
}

/* Every byte of a block from a predefined allocator can be written and read back. */
CASE(usable_when_predefined, .rule = RULE_ALLOC_USABLE, .rows = { EACH(predefined_allocators) },
     .routines = EVERY_ROUTINE, .settings = EVERY_SETTING, .also_expects = NO_OVERLAP)
{
    expect_usable(case_predefined(ROW(predefined_allocators)));
}

/* Both are obtained first, so that an overlap is seen before a write can crash by chance. */
static void expect_neighbours_usable(struct allocator *allocator, size_t size, size_t edge)
{
    struct block *blocks[2];

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = REQUIRE_SERVED(request(allocator, size));
        EXPECT_BACKED(blocks[i]);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        fill_edges(blocks[i], edge);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        EXPECT_INTACT(blocks[i], "nothing else wrote to it");
        release(blocks[i]);
    }
}

static const size_t first_of_eight_sizes[] = {
    1,   9,   17,  25,  33,  41,  49,  57,  65,  73,  81,  89,  97,  105, 113, 121, 129,
    137, 145, 153, 161, 169, 177, 185, 193, 201, 209, 217, 225, 233, 241, 249, 257,
};

/* Two blocks of any size from 1 to 264 bytes can both be filled without harm to each other. */
CASE(usable_at_every_small_size, .rule = RULE_ALLOC_USABLE, .rows = { EACH(first_of_eight_sizes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP)
{
    for (size_t size = ROW(first_of_eight_sizes); size < ROW(first_of_eight_sizes) + 8; size++)
        expect_neighbours_usable(DEFAULT_MEM, size, size);
}

static const size_t size_class_limits[] = {
    512,      1024,      2048,      4096,      8 * KIB, 16 * KIB, 32 * KIB,
    64 * KIB, 128 * KIB, 256 * KIB, 512 * KIB, MIB,     2 * MIB,  4 * MIB,
};

/* Blocks are usable to their ends at a power of two, and at one byte less and more. */
CASE(usable_around_powers_of_two, .rule = RULE_ALLOC_USABLE, .rows = { EACH(size_class_limits) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP)
{
    const size_t power = ROW(size_class_limits);

    if (power > 128 * KIB && routine_zeroes(case_routine()))
        return;
    for (size_t size = power - 1; size <= power + 1; size++)
        expect_neighbours_usable(DEFAULT_MEM, size, 4096);
}

static const size_t alignments[] = {
    8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8 * KIB, 16 * KIB, 32 * KIB, 64 * KIB,
};

/* The padding for an alignment trait takes nothing from the bytes that were asked for. */
CASE(usable_at_every_alignment, .rule = RULE_ALLOC_USABLE, .rows = { EACH(alignments) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP)
{
    struct allocator *allocator = create(ALIGNMENT(ROW(alignments)));

    expect_neighbours_usable(allocator, 1, 1);
    expect_neighbours_usable(allocator, 4097, 4097);
    expect_neighbours_usable(allocator, ROW(alignments), 4096);
}

/* Blocks are usable on every space, under every pair of traits. */
CASE(usable_under_every_pair_of_traits, .rule = RULE_ALLOC_USABLE,
     .rows = { EACH_PAIR(secondary_traits), EACH(memory_spaces) }, .also_expects = NO_OVERLAP)
{
    struct allocator *allocator = create_with_pair(ROW(memory_spaces), ROW(secondary_traits),
                                                   SECOND_ROW(secondary_traits), NO_TRAIT);

    expect_neighbours_usable(allocator, 1001, 1001);
}

static const struct route routes_for_gigabytes[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(NO_TRAIT) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
};

/* A block whose size does not fit in 32 bits is usable at both its ends. */
CASE(usable_above_4_gib, .rule = RULE_ALLOC_USABLE, .rows = { EACH(routes_for_gigabytes) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_REALLOC),
     .also_expects = NO_OVERLAP)
{
    REQUIRE_GIGABYTES();
    expect_neighbours_usable(create_route(ROW(routes_for_gigabytes)), 4 * GIB + 4096, 4096);
}

static void expect_apart(struct block *block)
{
    fill_ends(block);
    EXPECT_NO_OVERLAP();
}

static const struct {
    struct route first, second;
    enum constant third;
} triples[] = {
    { { CREATED(NO_TRAIT) }, { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 }, ALLOCATOR_DEFAULT },
    { { CREATED(LARGE_POOL, NULL_FB) },
      { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 },
      ALLOCATOR_LARGE_CAP },
    { { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
      { CREATED(LARGE_POOL, NULL_FB), .hops = 1 },
      ALLOCATOR_CONST },
    { { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 },
      { CREATED(LARGE_POOL, NULL_FB), .hops = 2 },
      ALLOCATOR_HIGH_BW },
    { { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 },
      { CREATED(LARGE_POOL, NULL_FB), .hops = 5 },
      ALLOCATOR_LOW_LAT },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 1 }, { CREATED(NO_TRAIT) }, ALLOCATOR_CGROUP },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 2 },
      { CREATED(LARGE_POOL, NULL_FB) },
      ALLOCATOR_PTEAM },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 5 },
      { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
      ALLOCATOR_THREAD },
};

/* No two live blocks of three different allocators overlap, even after some were freed. */
CASE(disjoint_across_allocators, .rule = RULE_ALLOC_DISJOINT, .rows = { EACH(triples) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP, .vary = VARY_ALL, .vary_one_in = 11)
{
    struct allocator *allocators[] = { create_route(ROW(triples).first),
                                       create_route(ROW(triples).second),
                                       case_predefined(ROW(triples).third) };
    struct mixed_blocks live[COUNT_OF(allocators)];

    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        live[i] = request_mixed_sizes(allocators[i], expect_apart);
    for (size_t i = 0; i < MIXED_SIZE_COUNT; i += 2)
        release(live[0].blocks[i]);
    request_mixed_sizes(allocators[0], expect_apart);
    for (size_t i = 0; i < MIXED_SIZE_COUNT; i++)
        EXPECT_INTACT(live[1].blocks[i], "no other block overlaps it");
}

static const size_t small_sizes[] = { 1, 24, 100 };

/* Hundreds of small blocks that are live at once do not overlap. */
CASE(disjoint_in_numbers, .rule = RULE_ALLOC_DISJOINT, .rows = { EACH(small_sizes) },
     .also_expects = NO_OVERLAP)
{
    for (int i = 0; i < (case_under_valgrind() ? 30 : 600); i++)
        expect_apart(REQUIRE_SERVED(request(DEFAULT_MEM, ROW(small_sizes))));
}

/* A request with omp_null_allocator goes to the current default allocator, and obeys its traits. */
CASE(null_handle_has_the_defaults_traits, .rule = RULE_ALLOC_NULL_ALLOCATOR,
     .rows = { EACH(zero_or_one_hop) }, .routines = EVERY_ROUTINE, .vary = VARY_BUT_HANDLE,
     .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048));
    struct allocator *chosen = chain_to(pool, ROW(zero_or_one_hop));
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

static const struct route named_allocators[] = {
    EVERY_PREDEFINED_ROUTE,
    { CREATED(NO_TRAIT) },
    { CREATED(LARGE_POOL, NULL_FB) },
};

/* A request that names an allocator goes to that one, whatever the default allocator is. */
CASE(named_allocator_wins, .rule = RULE_ALLOC_EXPLICIT_WINS, .rows = { EACH(named_allocators) },
     .routines = EVERY_ROUTINE, .vary = VARY_THREAD)
{
    struct allocator *named = create_route(ROW(named_allocators));
    struct allocator *tiny = create(TINY_POOL, NULL_FB);

    REQUIRE_WORKING_POOLS();
    REQUIRE_SERVES(named, MODEST);
    set_default(tiny);
    EXPECT_SERVES(named, MODEST, "it did before the default allocator became a tiny pool");
    set_default(named);
    EXPECT_REFUSES(tiny, MODEST, "the named allocator is too small, whatever the default is");
}

static const struct route routes_for_size_zero[] = {
    { CREATED(NO_TRAIT) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 },
    { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 },
};

/* A request for 0 bytes gives NULL from a created allocator, with or without fallbacks. */
CASE(size_zero_gives_null, .rule = RULE_ALLOC_ZERO_SIZE, .rows = { EACH(routes_for_size_zero) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC), .vary = VARY_ALL,
     .vary_one_in = 2)
{
    EXPECT_REFUSES(create_route(ROW(routes_for_size_zero)), 0, "the size is 0");
}

/* A request for 0 bytes gives NULL from every predefined allocator. */
CASE(size_zero_gives_null_when_predefined, .rule = RULE_ALLOC_ZERO_SIZE,
     .rows = { EACH(predefined_allocators) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC), .vary = VARY_HANDLE)
{
    EXPECT_REFUSES(case_predefined(ROW(predefined_allocators)), 0, "the size is 0");
}

static const struct route aborting_routes[] = {
    { CREATED(ABORT_FB) },
    { CREATED(POOL(1), ABORT_FB) },
    { CREATED(POOL(1), ABORT_FB), .hops = 1 },
};

/* A request for 0 bytes is no failure, so abort_fb does not end the program for it. */
CASE(size_zero_is_no_failure, .rule = RULE_ALLOC_ZERO_NO_FALLBACK,
     .rows = { EACH(aborting_routes) }, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(aborting_routes));

    if (case_routine() == ROUTINE_ALIGNED_CALLOC && case_level() < SPEC_6_0)
        allocator = create(ABORT_FB, POOL(MIB)); /* It may still serve an empty block. */
    release(request(allocator, 0));
    EXPECT_SURVIVAL();
}

static const struct route routes_for_overflow[] = {
    { CREATED(NULL_FB) },
    { CREATED(POOL(POOL_BYTES), NULL_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
    { CREATED(NULL_FB, ALIGNMENT(4096)), .hops = 1 },
};

/* A size near SIZE_MAX gives NULL, and does not wrap around when a header or padding is added. */
CASE(size_near_the_maximum, .rule = RULE_ALLOC_SIZE_OVERFLOW, .rows = { EACH(routes_for_overflow) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 5)
{
    struct allocator *allocator = create_route(ROW(routes_for_overflow));

    request(allocator, 8); /* A subject's own heap may take other paths once it has a block. */
    for (size_t gap = 0; gap < 20000; gap = gap < 16 ? gap + 1 : gap + gap / 3)
        EXPECT_REFUSES(allocator, SIZE_MAX - gap, "no machine has that much");
    EXPECT_REFUSES(allocator, SIZE_MAX - 63, "no machine has that much");
    EXPECT_REFUSES(allocator, SIZE_MAX / 2 + 65, "no machine has that much");
}

/* A size near SIZE_MAX gives NULL from every predefined allocator. */
CASE(size_near_the_maximum_when_predefined, .rule = RULE_ALLOC_SIZE_OVERFLOW,
     .rows = { EACH(predefined_allocators) })
{
    for (size_t gap = 0; gap < 160; gap++)
        EXPECT_REFUSES(case_predefined(ROW(predefined_allocators)), SIZE_MAX - gap,
                       "no machine has that much");
}

/* A size near SIZE_MAX is a failure like any other, so abort_fb ends the program. */
CASE(size_near_the_maximum_aborts, .rule = RULE_ALLOC_SIZE_OVERFLOW, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW))
{
    EXPECT_ABORT(request(create(ABORT_FB), SIZE_MAX - 7), "it cannot be served, under abort_fb");
}

/* The null handle is refused what the default allocator is refused when it is named. */
CASE(null_handle_is_refused_alike, .rule = RULE_ALLOC_NULL_ALLOCATOR)
{
    struct allocator *tiny = create(TINY_POOL, NULL_FB);

    if (serves(tiny, MODEST))
        case_blocked(RULE_POOL_OVERSIZE, "a null_fb pool serves more than its size");
    set_default(tiny);
    if (case_handle(get_default()) != case_handle(tiny))
        case_blocked(RULE_ICV_SET_GET, "the default allocator cannot be set");
    EXPECT_REFUSES(NULL_HANDLE, MODEST, "the default allocator refuses that when it is named");
}

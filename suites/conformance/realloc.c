/* What omp_realloc keeps and frees. request() obtains the first block with omp_alloc here. */
#include "suites/conformance/common.h"

static struct block *filled_block(struct allocator *allocator, size_t size)
{
    struct block *block = REQUIRE_SERVED(request(allocator, size));

    fill(block);
    return block;
}

static void expect_contents_to_move(struct block *block, size_t size, struct allocator *to,
                                    struct allocator *from)
{
    REQUIRE_SERVED(resize(block, size, to, case_handle_for_freeing(from)));
    EXPECT_BACKED(block);
    EXPECT_INTACT(block, "resizing keeps the bytes up to the smaller size");
    fill(block);
}

/* A block keeps its bytes as it grows and shrinks in one allocator, and so does its neighbour. */
CASE(keeps_contents_in_place, .rule = RULE_REALLOC_CONTENTS, .rows = { EACH(routes) },
     NEEDS_REALLOC, .also_expects = NO_OVERLAP, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    static const size_t sizes[] = { 101, 104, 3000, 2999, 2999, 9001, 33, 1, 4096 };
    struct allocator *allocator = create_route(ROW(routes));
    struct block *block = filled_block(allocator, 100), *neighbour = filled_block(allocator, 100);

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        expect_contents_to_move(block, sizes[i], allocator, allocator);
    EXPECT_INTACT(neighbour, "only another block was resized");
}

static const struct {
    bool to, from;
} null_handles[] = {
    { .from = true },
    { .to = true },
    { .to = true, .from = true },
};

/* A block keeps its bytes when either allocator argument, or both, are omp_null_allocator. */
CASE(keeps_contents_with_null_handles, .rule = RULE_REALLOC_CONTENTS,
     .rows = { EACH(null_handles) }, NEEDS_REALLOC, .also_expects = NO_OVERLAP)
{
    struct allocator *allocator = create(NO_TRAIT);
    struct allocator *to = ROW(null_handles).to ? NULL_HANDLE : allocator;
    struct allocator *from = ROW(null_handles).from ? NULL_HANDLE : allocator;
    struct block *block = filled_block(allocator, 1001);

    REQUIRE_SERVED(resize(block, 5003, to, from));
    EXPECT_INTACT(block, "resizing keeps the bytes up to the smaller size");
    release_with(block, NULL_HANDLE);
}

static const struct route ends[] = {
    EVERY_PREDEFINED_ROUTE,
    { CREATED(ALIGNMENT(4096)) },
    { CREATED(POOL(2000)) }, /* The block moves in and out of its fallback. */
    { CREATED(PINNED) },
};

/* A block keeps its bytes as it moves back and forth between any two kinds of allocator. */
CASE(keeps_contents_between_allocators, .rule = RULE_REALLOC_CONTENTS,
     .rows = { EACH(ends), EACH(ends) }, NEEDS_REALLOC, .settings = EVERY_SETTING,
     .also_expects = NO_OVERLAP)
{
    struct allocator *one = create_route(SECOND_ROW(ends));
    struct allocator *other = create_route(ROW(ends));
    struct block *block = filled_block(one, 1001);

    expect_contents_to_move(block, 5003, other, one);
    expect_contents_to_move(block, 5003, one, other);
    expect_contents_to_move(block, 777, other, one);
}

static const struct route direct_routes[] = {
    { CREATED(NO_TRAIT) },
    { CREATED(LARGE_POOL, NULL_FB) },
};

/* A block from omp_aligned_alloc keeps its bytes when it is resized. */
CASE(keeps_contents_of_aligned_blocks, .rule = RULE_REALLOC_CONTENTS,
     .rows = { EACH(direct_routes) }, .routines = ONLY(ROUTINE_ALIGNED_ALLOC), NEEDS_REALLOC,
     .also_expects = NO_OVERLAP, .vary = VARY_BUT_HANDLE)
{
    struct allocator *allocator = create_route(ROW(direct_routes));
    struct block *block = REQUIRE_SERVED(
        request_by(allocator, (struct omp_request){ case_routine(), 1024, 1, 2048 }));

    fill(block);
    expect_contents_to_move(block, 9001, allocator, allocator);
    expect_contents_to_move(block, 100, allocator, allocator);
}

static const size_t large_sizes[] = { 200 * KIB + 1, 4 * GIB + 16 };

/* A large block keeps its bytes when it grows and shrinks, even across 4 GiB. */
CASE(keeps_contents_of_large_blocks, .rule = RULE_REALLOC_CONTENTS, .rows = { EACH(large_sizes) },
     NEEDS_REALLOC)
{
    const size_t size = ROW(large_sizes);
    struct block *block;

    if (size > GIB && case_under_valgrind())
        return;
    /* Only a few pages of gigabytes may be copied, so such a block only comes and goes. */
    block = filled_block(DEFAULT_MEM, size > GIB ? 4000 : size);
    REQUIRE_SERVED(resize(block, 2 * size - 16, DEFAULT_MEM, DEFAULT_MEM));
    EXPECT_BACKED(block);
    EXPECT_INTACT(block, "resizing keeps the bytes up to the smaller size");
    if (size > GIB) {
        release(block);
        block = REQUIRE_SERVED(request(DEFAULT_MEM, size));
        fill_edges(block, 4000);
    }
    expect_contents_to_move(block, 4000, create(NO_TRAIT), DEFAULT_MEM);
}

static const bool from_null_handle[] = { false, true };

static const bool to_null_handle[] = { false, true };

/* Resizing NULL obtains a block as omp_alloc does, with the new allocator's traits. */
CASE(null_pointer_allocates, .rule = RULE_REALLOC_NULL_PTR,
     .rows = { EACH(from_null_handle), EACH(to_null_handle) }, NEEDS_REALLOC,
     .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048));
    struct allocator *to = ROW(to_null_handle) ? NULL_HANDLE : pool;
    struct allocator *from = ROW(from_null_handle) ? NULL_HANDLE : DEFAULT_MEM;

    if (to == NULL_HANDLE)
        set_default(pool);
    struct block *block = REQUIRE_SERVED(request(to, MOST_OF_POOL));

    if (!is_aligned(block, 2048) || serves(pool, MOST_OF_POOL))
        case_skip("the traits do not act on omp_alloc either");
    release(block);
    block = EXPECT_SERVED(resize(NULL, MOST_OF_POOL, to, from), "omp_alloc is served that much");
    EXPECT_ALIGNED(block, 2048, "omp_alloc aligns that strictly");
    fill_ends(block);
    EXPECT_REFUSED(resize(NULL, MOST_OF_POOL, to, from), "the first block fills the pool");
}

static const struct route routes_for_size_zero[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(POOL(POOL_BYTES), NULL_FB) },
};

/* Resizing NULL to 0 bytes gives NULL, as omp_alloc does for that size. */
CASE(null_pointer_and_size_zero, .rule = RULE_REALLOC_NULL_PTR,
     .rows = { EACH(routes_for_size_zero) }, NEEDS_REALLOC)
{
    struct allocator *allocator = create_route(ROW(routes_for_size_zero));

    if (serves(allocator, 0))
        case_blocked(RULE_ALLOC_ZERO_SIZE, "omp_alloc gives a block for size 0 too");
    EXPECT_REFUSED(resize(NULL, 0, allocator, allocator), "omp_alloc gives NULL for size 0");
}

static const struct route routes_for_overflow[] = {
    { CREATED(NULL_FB) },
    { CREATED(POOL(POOL_BYTES), NULL_FB) },
};

/* Growing a block to nearly SIZE_MAX gives NULL, and does not wrap around. */
CASE(growth_to_near_the_maximum, .rule = RULE_ALLOC_SIZE_OVERFLOW,
     .rows = { EACH(routes_for_overflow) }, NEEDS_REALLOC)
{
    struct allocator *allocator = create_route(ROW(routes_for_overflow));
    struct block *block = REQUIRE_SERVED(request(allocator, MODEST));

    for (size_t gap = 0; gap < 2 * MODEST; gap = 2 * gap + 1)
        EXPECT_REFUSED(resize(block, SIZE_MAX - gap, allocator, allocator),
                       "no machine has that much");
}

enum new_allocator { THE_SAME, THE_NULL_HANDLE, ONE_WITH_ABORT_FB };
static const enum new_allocator new_allocators[] = { THE_SAME, THE_NULL_HANDLE, ONE_WITH_ABORT_FB };

/* Resizing a block to 0 bytes frees it and gives NULL, whichever allocator is named. */
CASE(size_zero_frees, .rule = RULE_REALLOC_ZERO_SIZE,
     .rows = { EACH(zero_or_one_hop), EACH(new_allocators) }, NEEDS_REALLOC,
     .also_expects = NO_HEAP_ERROR, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool(), *asked = chain_to(pool, ROW(zero_or_one_hop));
    struct allocator *aborting = create(ABORT_FB);
    struct allocator *from = ROW(new_allocators) == THE_NULL_HANDLE ? NULL_HANDLE : asked;
    struct allocator *to = ROW(new_allocators) == ONE_WITH_ABORT_FB ? aborting : from;
    struct block *block = REQUIRE_SERVED(request(asked, MOST_OF_POOL));

    EXPECT_REFUSED(resize(block, 0, to, from), "the size is 0");
    EXPECT_SERVES(pool, MOST_OF_POOL, "resizing to 0 has freed the block that filled its pool");
}

static void expect_failure_to_keep(struct allocator *owner, struct allocator *to, size_t size)
{
    struct block *block = REQUIRE_SERVED(request(owner, MOST_OF_POOL));

    fill_ends(block);
    if (resize(block, size, to, owner))
        case_blocked(RULE_REALLOC_FALLBACK, "the request did not fail");
    case_fault_fired();
    fill_ends(request(DEFAULT_MEM, MOST_OF_POOL)); /* It would take a freed block's place. */
    EXPECT_REFUSES(owner, MOST_OF_POOL, "the block that could not be resized still fills the pool");
    EXPECT_INTACT(block, "a failed resize leaves the block as it was");
    release(block);
    EXPECT_SERVES(owner, MOST_OF_POOL, "the block that filled its pool is freed");
}

enum refuser { ITS_OWN_POOL, ANOTHER_POOL, THE_SYSTEM };
static const enum refuser refusers[] = { ITS_OWN_POOL, ANOTHER_POOL, THE_SYSTEM };

/* A resize that fails leaves the block allocated, unchanged and charged to its pool. */
CASE(failure_keeps_the_block, .rule = RULE_REALLOC_FAILURE_KEEPS,
     .rows = { EACH(zero_or_one_hop), EACH(refusers) }, NEEDS_REALLOC,
     .also_expects = NO_HEAP_ERROR, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *owner = chain_to(create_pool(), ROW(zero_or_one_hop));

    if (ROW(refusers) == ITS_OWN_POOL)
        expect_failure_to_keep(owner, owner, POOL_BYTES + 64);
    else if (ROW(refusers) == ANOTHER_POOL)
        expect_failure_to_keep(owner, create(TINY_POOL, NULL_FB), MODEST);
    else
        expect_failure_to_keep(owner, create(DEFAULT_MEM_FB), IMPOSSIBLE);
}

static const struct route owners[] = {
    { CREATED(NULL_FB) },
    { CREATED(POOL(16 * MIB), NULL_FB) },
};

/* A resize that fails because the system has no memory leaves the block allocated and unchanged. */
CASE(starved_resize_keeps_the_block, .rule = RULE_REALLOC_FAILURE_KEEPS, .rows = { EACH(owners) },
     NEEDS_REALLOC, .also_expects = NO_OVERLAP | NO_LEAK | NO_BAD_RELEASE, .vary = VARY_SOURCE)
{
    REQUIRE_SURVIVABLE_FAULTS();
    const size_t size = size_refused_under_fault(create(NULL_FB), "memory");
    struct allocator *owner = create_route(ROW(owners));
    struct block *block = filled_block(owner, MODEST);

    EXPECT_BACKED(block);
    fail_always("memory");
    if (resize(block, 2 * size, owner, owner) || !case_fault_fired())
        case_skip("not injectable: the request did not fail");
    EXPECT_STILL_HELD(block, "the resize failed");
    fill(request(owner, MODEST));
    EXPECT_INTACT(block, "a failed resize leaves the block as it was");
}

/* A large block may be a mapping, which is resized in another way and fails in another way. */
static const size_t mapped_sizes[] = { 200 * KIB, 5 * MIB };

/* When the system refuses a large block more pages, the block stays as it was. */
CASE(starved_growth_keeps_a_large_block, .rule = RULE_REALLOC_FAILURE_KEEPS,
     .rows = { EACH(owners), EACH(mapped_sizes) }, NEEDS_REALLOC,
     .also_expects = NO_OVERLAP | NO_LEAK | NO_BAD_RELEASE)
{
    size_refused_under_fault(create(NULL_FB), "memory");
    const size_t size = ROW(mapped_sizes);
    struct allocator *owner = create_route(ROW(owners));
    struct block *block = REQUIRE_SERVED(request(owner, size));

    fill_ends(block);
    EXPECT_BACKED(block);
    fail_always("memory");
    const bool has_grown = resize(block, 2 * size + 3 * KIB, owner, owner);

    if (!case_fault_fired())
        case_skip("not injectable: the request never reached a back end");
    if (!has_grown)
        EXPECT_STILL_HELD(block, "the resize failed");
    EXPECT_INTACT(block, "the bytes are kept whether a resize fails or not");
}

/* Each resize gives the old block's room back to the pool. */
CASE(success_frees_the_old_block, .rule = RULE_REALLOC_SUCCESS_FREES,
     .rows = { EACH(zero_or_one_hop) }, NEEDS_REALLOC, .also_expects = NO_HEAP_ERROR,
     .vary = VARY_BUT_HANDLE)
{
    REQUIRE_SOUND_RESIZING();
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool(), *asked = chain_to(pool, ROW(zero_or_one_hop));
    const size_t fit = nearly_largest_fit(pool);
    struct block *control = REQUIRE_SERVED(request(asked, 8 * KIB));

    REQUIRE_SERVES(asked, 8 * KIB);
    release(control);
    struct block *block = REQUIRE_SERVED(request(asked, 4 * KIB));

    for (int round = 0; round < 10; round++) {
        EXPECT_SERVED(resize(block, 6 * KIB, asked, asked), "two such blocks fit the pool");
        EXPECT_SERVED(resize(block, 4 * KIB + 1, asked, asked), "two such blocks fit the pool");
        EXPECT_SERVED(resize(block, 4 * KIB + 1, asked, asked), "two such blocks fit the pool");
    }
    release(block);
    EXPECT_SERVES(pool, fit, "it fits a new pool, and every block is freed");
}

/* A block that grows out of its pool and into fb_data gives its room back to the first pool. */
CASE(spilling_frees_the_old_block, .rule = RULE_REALLOC_SUCCESS_FREES, NEEDS_REALLOC,
     .also_expects = NO_HEAP_ERROR, .vary = VARY_BUT_HANDLE & ~VARY_SOURCE, .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    REQUIRE_WORKING_POOLS();
    struct allocator *next = create(POOL(4 * POOL_BYTES), NULL_FB);
    struct allocator *first = create(POOL(POOL_BYTES), FALLS_TO(next));
    struct block *block = REQUIRE_SERVED(request(first, MOST_OF_POOL));

    REQUIRE_SERVES(create_pool(), MOST_OF_POOL);
    REQUIRE_SERVED(resize(block, POOL_BYTES + 64, first, first));
    for (int i = 0; i < 8; i++)
        request(next, 24 * KIB);
    EXPECT_SERVES(first, MOST_OF_POOL, "the block that filled its pool has moved to fb_data");
}

/* Growing, shrinking and moving a block leak nothing, whichever allocator ends up serving it. */
CASE(resizing_returns_storage, .rule = RULE_REALLOC_SUCCESS_FREES, .rows = { EACH(routes) },
     NEEDS_REALLOC, .also_expects = NO_LEAK | NO_BAD_RELEASE, .vary = VARY_BUT_HANDLE,
     .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *allocator = create_route(ROW(routes));
    struct allocator *owner = case_handle_for_freeing(allocator);
    struct block *block = REQUIRE_SERVED(request(allocator, 100));

    REQUIRE_SERVED(resize(block, 9000, allocator, owner));
    REQUIRE_SERVED(resize(block, 200, allocator, owner));
    REQUIRE_SERVED(resize(block, 300, DEFAULT_MEM, owner));
    EXPECT_NO_GROWTH(2);
}

static const size_t first_sizes[] = { MODEST, 20 * KIB };

/* A resized block is charged to its pool at its new size. */
CASE(resized_block_is_charged, .rule = RULE_POOL_LIMIT, .rows = { EACH(first_sizes) },
     NEEDS_REALLOC, .vary = VARY_BUT_HANDLE)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *pool = create_pool();
    struct block *block = REQUIRE_SERVED(request(pool, ROW(first_sizes)));

    for (int round = 0; round < 4; round++) {
        REQUIRE_SERVED(resize(block, 8 * KIB, pool, pool));
        REQUIRE_SERVED(resize(block, QUARTER, pool, pool));
    }
    EXPECT_REFUSES(pool, POOL_BYTES - QUARTER + 1,
                   "with the blocks that it holds, the pool would overflow by a byte");
    REQUIRE_SERVED(request(pool, QUARTER));
    EXPECT_REFUSED(resize(block, POOL_BYTES - QUARTER + 1, pool, pool),
                   "with the blocks that it holds, the pool would overflow by a byte");
}

/* Growth in small steps, which a runtime can often grant in place, is charged too. */
CASE(creeping_growth_is_charged, .rule = RULE_POOL_LIMIT, .rows = { EACH(first_sizes) },
     NEEDS_REALLOC, .vary = VARY_BUT_HANDLE & ~VARY_THREAD, .settings = ONLY(SETTING_NO_MEMKIND))
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *pool = create_pool();
    const size_t first = ROW(first_sizes) + MODEST / 8;
    struct block *block = REQUIRE_SERVED(request(pool, first));
    size_t size = first;

    while (size < first + first / 16 && resize(block, size + first / 64, pool, pool))
        size += first / 64;
    EXPECT_REFUSES(pool, POOL_BYTES - size + 1,
                   "with the blocks that it holds, the pool would overflow by a byte");
}

static const struct {
    size_t pool, size;
} refused_resizes[] = {
    { POOL_BYTES, POOL_BYTES + 64 },
    { 2 * IMPOSSIBLE, IMPOSSIBLE - 24 * KIB },
};

/* Resizes that the pool or the system refuses take no room from the pool. */
CASE(failed_resizes_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE,
     .rows = { EACH(refused_resizes) }, NEEDS_REALLOC, .also_expects = NO_LOST_ROOM,
     .vary = VARY_BUT_HANDLE & ~VARY_HISTORY)
{
    struct allocator *pool = create(POOL(ROW(refused_resizes).pool), NULL_FB);
    const size_t fit =
        ROW(refused_resizes).pool == POOL_BYTES ? nearly_largest_fit(pool) : 64 * KIB;

    REQUIRE_SERVES(pool, fit);
    struct block *block = REQUIRE_SERVED(request(pool, MODEST));

    for (int round = 0; round < 8; round++)
        if (resize(block, ROW(refused_resizes).size, pool, pool))
            case_blocked(RULE_REALLOC_FALLBACK, "the request did not fail");
    release(block);
    EXPECT_SERVES(pool, fit, "it fitted before, and the failed requests hold nothing");
}

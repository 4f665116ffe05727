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
    EXPECT_INTACT(block, "resizing keeps them up to the smaller size");
    fill(block);
}

CASE(keeps_contents_in_place, .rule = RULE_REALLOC_CONTENTS, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 2, .also_expects = WATCH_OVERLAP)
{
    static const size_t sizes[] = { 101, 104, 3000, 2999, 2999, 9001, 33, 1, 4096 };
    struct allocator *allocator = route(row.number);
    struct block *block = filled_block(allocator, 100), *neighbour = filled_block(allocator, 100);

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        expect_contents_to_move(block, sizes[i], allocator, allocator);
    EXPECT_INTACT(neighbour, "only another block was resized");
}

CASE(keeps_contents_with_null_handles, .rule = RULE_REALLOC_CONTENTS, REALLOC, .rows = { TIMES(3) },
     .also_expects = WATCH_OVERLAP)
{
    struct allocator *allocator = route(0);
    struct allocator *to = row.number == 0 ? allocator : NULL_HANDLE;
    struct allocator *from = row.number == 1 ? allocator : NULL_HANDLE;
    struct block *block = filled_block(allocator, 1001);

    REQUIRE_SERVED(resize(block, 5003, to, from));
    EXPECT_INTACT(block, "resizing keeps them up to the smaller size");
    release_with(block, NULL_HANDLE);
}

CASE(keeps_contents_between_allocators, .rule = RULE_REALLOC_CONTENTS, REALLOC,
     .rows = { TIMES(11 * 11) }, .settings = EVERY_SETTING, .also_expects = WATCH_OVERLAP)
{
    struct allocator *ends[2];

    for (unsigned i = 0; i < 2; i++) {
        const unsigned kind = i == 0 ? row.number % 11 : row.number / 11;

        ends[i] = kind < PREDEFINED_COUNT ? nth_predefined(kind)
                  : kind == 8             ? create(ALIGNMENT(4096))
                  : kind == 9             ? create(POOL(2000)) /* In and out of the fallback. */
                                          : create(PINNED);
    }
    struct block *block = filled_block(ends[0], 1001);

    expect_contents_to_move(block, 5003, ends[1], ends[0]);
    expect_contents_to_move(block, 5003, ends[0], ends[1]);
    expect_contents_to_move(block, 777, ends[1], ends[0]);
}

CASE(keeps_contents_of_aligned_blocks, .rule = RULE_REALLOC_CONTENTS, REALLOC, .rows = { TIMES(2) },
     .routines = ONLY(ROUTINE_ALIGNED_ALLOC), .vary = VARY_BUT_HANDLE,
     .also_expects = WATCH_OVERLAP)
{
    struct allocator *allocator = route(row.number);
    struct block *block = REQUIRE_SERVED(
        request_by(allocator, (struct omp_request){ case_routine(), 1024, 1, 2048 }));

    fill(block);
    expect_contents_to_move(block, 9001, allocator, allocator);
    expect_contents_to_move(block, 100, allocator, allocator);
}

CASE(keeps_contents_of_large_blocks, .rule = RULE_REALLOC_CONTENTS, REALLOC, .rows = { TIMES(2) })
{
    const size_t size = row.number == 0 ? 200 * KIB + 1 : 4 * GIB + 16;
    struct block *block;

    if (size > GIB && case_under_valgrind())
        return;
    /* Only a few pages of gigabytes may be copied, so such a block only comes and goes. */
    block = filled_block(DEFAULT_MEM, row.number == 0 ? size : 4000);
    REQUIRE_SERVED(resize(block, 2 * size - 16, DEFAULT_MEM, DEFAULT_MEM));
    EXPECT_BACKED(block);
    EXPECT_INTACT(block, "resizing keeps them up to the smaller size");
    if (row.number == 1) {
        release(block);
        block = REQUIRE_SERVED(request(DEFAULT_MEM, size));
        HERE(case_fill(block, 4000));
    }
    expect_contents_to_move(block, 4000, create(NO_TRAIT), DEFAULT_MEM);
}

CASE(null_pointer_allocates, .rule = RULE_REALLOC_NULL_PTR, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(4) }, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048));
    struct allocator *to = row.number % 2 ? NULL_HANDLE : pool;
    struct allocator *from = row.number / 2 ? NULL_HANDLE : DEFAULT_MEM;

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

CASE(null_pointer_and_size_zero, .rule = RULE_REALLOC_NULL_PTR, REALLOC, .rows = { TIMES(2) })
{
    struct allocator *allocator = row.number == 0 ? DEFAULT_MEM : create_pool();

    if (serves(allocator, 0))
        case_skip("omp_alloc gives a block for size 0 too: see alloc.zero-size");
    EXPECT_REFUSED(resize(NULL, 0, allocator, allocator), "omp_alloc gives NULL for size 0");
}

CASE(growth_to_near_the_maximum, .rule = RULE_ALLOC_SIZE_OVERFLOW, REALLOC, .rows = { TIMES(2) })
{
    struct allocator *allocator = row.number == 0 ? create(NULL_FB) : create_pool();
    struct block *block = REQUIRE_SERVED(request(allocator, MODEST));

    for (size_t gap = 0; gap < 2 * MODEST; gap = 2 * gap + 1)
        EXPECT_REFUSED(resize(block, SIZE_MAX - gap, allocator, allocator),
                       "no machine has that much");
}

CASE(size_zero_frees, .rule = RULE_REALLOC_ZERO_SIZE, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(6) }, .vary_one_in = 2, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool(), *asked = chain_to(pool, row.number / 3);
    struct allocator *tos[] = { asked, NULL_HANDLE, create(ABORT_FB) };
    struct block *block = REQUIRE_SERVED(request(asked, MOST_OF_POOL));

    EXPECT_REFUSED(resize(block, 0, tos[row.number % 3], row.number % 3 == 1 ? NULL_HANDLE : asked),
                   "the size is 0");
    EXPECT_SERVES(pool, MOST_OF_POOL, "resizing to 0 has freed the block that filled its pool");
}

static void expect_failure_to_keep(struct allocator *owner, struct allocator *to, size_t size)
{
    struct block *block = REQUIRE_SERVED(request(owner, MOST_OF_POOL));

    fill_ends(block);
    if (resize(block, size, to, owner))
        case_skip("the request did not fail: see realloc.fallback");
    case_fault_fired();
    fill_ends(request(DEFAULT_MEM, MOST_OF_POOL)); /* It would take a freed block's place. */
    EXPECT_REFUSES(owner, MOST_OF_POOL, "the block that could not be resized still fills the pool");
    EXPECT_INTACT(block, "a failed resize leaves the block as it was");
    release(block);
    EXPECT_SERVES(owner, MOST_OF_POOL, "the block that filled its pool is freed");
}

CASE(failure_keeps_the_block, .rule = RULE_REALLOC_FAILURE_KEEPS, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(6) }, .vary_one_in = 2, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *owner = chain_to(create_pool(), row.number / 3);

    if (row.number % 3 == 0)
        expect_failure_to_keep(owner, owner, POOL_BYTES + 64);
    else if (row.number % 3 == 1)
        expect_failure_to_keep(owner, create(TINY_POOL, NULL_FB), MODEST);
    else
        expect_failure_to_keep(owner, create(DEFAULT_MEM_FB), IMPOSSIBLE);
}

CASE(starved_resize_keeps_the_block, .rule = RULE_REALLOC_FAILURE_KEEPS, REALLOC,
     .vary = VARY_SOURCE, .rows = { TIMES(2) },
     .also_expects = WATCH_OVERLAP | WATCH_GROWTH | WATCH_RELEASE)
{
    REQUIRE_SURVIVABLE_STARVATION();
    const size_t size = starvable_size(create(NULL_FB), "memory");
    struct allocator *owner = row.number == 0 ? create(NULL_FB) : create(POOL(16 * MIB), NULL_FB);
    struct block *block = filled_block(owner, MODEST);

    EXPECT_BACKED(block);
    starve("memory");
    if (resize(block, 2 * size, owner, owner) || !case_fault_fired())
        case_skip("not injectable: the request did not fail");
    EXPECT_STILL_HELD(block, "the resize failed");
    fill(request(owner, MODEST));
    EXPECT_INTACT(block, "a failed resize leaves the block as it was");
}

CASE(success_frees_the_old_block, .rule = RULE_REALLOC_SUCCESS_FREES, REALLOC,
     .vary = VARY_BUT_HANDLE, .rows = { TIMES(2) }, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_SOUND_RESIZING();
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool(), *asked = chain_to(pool, row.number);
    const size_t fit = tight_fit(pool);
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

CASE(spilling_frees_the_old_block, .rule = RULE_REALLOC_SUCCESS_FREES, REALLOC,
     .vary = VARY_BUT_HANDLE & ~VARY_SOURCE, .vary_one_in = 2, .also_expects = WATCH_BLOCKS)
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

CASE(resizing_returns_storage, .rule = RULE_REALLOC_SUCCESS_FREES, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 2, .also_expects = WATCH_GROWTH | WATCH_RELEASE)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *allocator = route(row.number);
    struct allocator *owner = case_handle_for_freeing(allocator);
    struct block *block = REQUIRE_SERVED(request(allocator, 100));

    case_balance_over(2);
    REQUIRE_SERVED(resize(block, 9000, allocator, owner));
    REQUIRE_SERVED(resize(block, 200, allocator, owner));
    REQUIRE_SERVED(resize(block, 300, DEFAULT_MEM, owner));
}

CASE(resized_block_is_charged, .rule = RULE_POOL_LIMIT, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(2) })
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *pool = create_pool();
    struct block *block = REQUIRE_SERVED(request(pool, row.number == 0 ? MODEST : 20 * KIB));

    for (int round = 0; round < 4; round++) {
        REQUIRE_SERVED(resize(block, 8 * KIB, pool, pool));
        REQUIRE_SERVED(resize(block, QUARTER, pool, pool));
    }
    EXPECT_REFUSES(pool, POOL_BYTES - QUARTER + 1, "the pool would overflow by a byte");
    REQUIRE_SERVED(request(pool, QUARTER));
    EXPECT_REFUSED(resize(block, POOL_BYTES - QUARTER + 1, pool, pool),
                   "the pool would overflow by a byte");
}

CASE(failed_resizes_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, REALLOC,
     .rows = { TIMES(2) }, .vary = VARY_BUT_HANDLE & ~VARY_HISTORY, .also_expects = WATCH_ROOM)
{
    struct allocator *pool =
        row.number == 0 ? create_pool() : create(POOL(2 * IMPOSSIBLE), NULL_FB);
    const size_t fit = row.number == 0 ? tight_fit(pool) : 64 * KIB;

    REQUIRE_SERVES(pool, fit);
    struct block *block = REQUIRE_SERVED(request(pool, MODEST));

    for (int round = 0; round < 8; round++)
        if (resize(block, row.number == 0 ? POOL_BYTES + 64 : IMPOSSIBLE - 24 * KIB, pool, pool))
            case_skip("the request did not fail: see realloc.fallback");
    release(block);
    EXPECT_SERVES(pool, fit, "it fitted before, and the failed requests hold nothing");
}

/* Which allocators omp_realloc uses, and whose traits count. */
#include "suites/conformance/common.h"

static void expect_move_between_pools(size_t new_size, bool name_the_owner)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *old = create_pool(), *new = create_pool(), *bystander = create_pool();
    struct block *block = REQUIRE_SERVED(request(old, MOST_OF_POOL));

    REQUIRE_SERVED(request(bystander, MOST_OF_POOL));
    set_default(bystander);
    EXPECT_SERVED(resize(block, new_size, new, name_the_owner ? old : NULL_HANDLE),
                  "the new pool is empty");
    EXPECT_SERVES(old, MOST_OF_POOL, "the block has left its pool");
    EXPECT_REFUSES(new, MOST_OF_POOL, "the block has come into its pool");
    EXPECT_REFUSES(bystander, MOST_OF_POOL, "the default allocator had no part in it");
}

static const size_t moved_sizes[] = { MOST_OF_POOL, MOST_OF_POOL - 64, 28 * KIB,
                                      MOST_OF_POOL + 64 };

/* Resizing into another allocator takes the block out of the old pool and into the new one. */
CASE(moves_to_the_other_allocator, .rule = RULE_REALLOC_OTHER_ALLOCATOR,
     .rows = { EACH(moved_sizes) }, NEEDS_REALLOC, .also_expects = NO_HEAP_ERROR,
     .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_SERVES(create_pool(), ROW(moved_sizes));
    expect_move_between_pools(ROW(moved_sizes), true);
}

static const size_t same_or_smaller_size[] = { MOST_OF_POOL, 28 * KIB };

/* With omp_null_allocator as free_allocator, the block leaves its own pool, not the default's. */
CASE(null_handle_finds_the_owner, .rule = RULE_REALLOC_NULL_FREE_ALLOCATOR,
     .rows = { EACH(same_or_smaller_size) }, NEEDS_REALLOC, .also_expects = NO_HEAP_ERROR,
     .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    expect_move_between_pools(ROW(same_or_smaller_size), false);
}

static const unsigned chain_lengths[] = { 1, 3 };

/* With omp_null_allocator as free_allocator, the block leaves the fallback that served it. */
CASE(null_handle_finds_the_fallback, .rule = RULE_REALLOC_NULL_FREE_ALLOCATOR,
     .rows = { EACH(chain_lengths) }, NEEDS_REALLOC, .also_expects = NO_HEAP_ERROR)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = create_pool();
    struct block *block = REQUIRE_SERVED(request(chain_to(last, ROW(chain_lengths)), MOST_OF_POOL));

    REQUIRE_SERVED(resize(block, MODEST, DEFAULT_MEM, NULL_HANDLE));
    EXPECT_SERVES(last, MOST_OF_POOL, "the block that it served as a fallback has moved away");
}

static struct block *block_of_another_allocator(struct allocator *owner)
{
    REQUIRE_WORKING_POOLS();
    struct block *block = REQUIRE_SERVED(request(owner, MODEST));

    if (!is_aligned(block, case_alignment_of(owner)))
        case_blocked(RULE_ALIGNMENT_TRAIT, "the alignment trait does not hold anyway");
    set_default(DEFAULT_MEM);
    return block;
}

/* Whether free_allocator is the block's allocator, or omp_null_allocator too. */
static const bool names_the_owner[] = { true, false };

/* With omp_null_allocator as the new allocator, a block keeps its own allocator's alignment. */
CASE(null_handle_keeps_the_alignment, .rule = RULE_REALLOC_NULL_ALLOCATOR,
     .rows = { EACH(names_the_owner) }, NEEDS_REALLOC, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *owner = create(POOL(MIB), NULL_FB, ALIGNMENT(4096));
    struct block *block = block_of_another_allocator(owner);

    for (size_t size = 2000; size < 9000; size += 3000)
        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, size, NULL_HANDLE,
                                             ROW(names_the_owner) ? owner : NULL_HANDLE)),
                       4096, "the null handle stands for the block's own allocator");
}

static const size_t adopted_sizes[] = { KIB, 40 * KIB, 600 * KIB };

/* A block that already suits a stricter allocator may stay in place, but changes its owner. */
CASE(null_handle_keeps_the_new_allocator, .rule = RULE_REALLOC_NULL_ALLOCATOR,
     .rows = { EACH(adopted_sizes) }, .routines = ONLY(ROUTINE_ALIGNED_ALLOC), NEEDS_REALLOC)
{
    REQUIRE_SOUND_RESIZING();
    const size_t size = ROW(adopted_sizes);
    const struct omp_request aligned = { case_routine(), KIB, 1, size };
    struct allocator *strict = create(ALIGNMENT(KIB), NULL_FB);

    REQUIRE_ALLOC_ALIGNMENT(strict, KIB);
    for (size_t i = 1; i <= 4; i++) {
        struct block *block = REQUIRE_SERVED(request_by(DEFAULT_MEM, aligned));

        REQUIRE_SERVED(resize(block, size, strict, DEFAULT_MEM));
        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, i * size / 5 + 8, NULL_HANDLE, NULL_HANDLE)),
                       KIB, "the null handle stands for the allocator that the block has moved to");
    }
}

/* With omp_null_allocator as the new allocator, a block stays in its own allocator's pool. */
CASE(null_handle_keeps_the_pool, .rule = RULE_REALLOC_NULL_ALLOCATOR,
     .rows = { EACH(names_the_owner) }, NEEDS_REALLOC, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *owner = create_pool();
    struct allocator *from = ROW(names_the_owner) ? owner : NULL_HANDLE;
    struct block *block = block_of_another_allocator(owner);

    EXPECT_REFUSED(resize(block, POOL_BYTES + 64, NULL_HANDLE, from),
                   "the null handle stands for the block's own allocator, whose pool is smaller");
    REQUIRE_SERVED(resize(block, 28 * KIB, NULL_HANDLE, from));
    EXPECT_REFUSES(owner, MOST_OF_POOL, "the resized block is still in its pool");
}

/* A block of 1000 bytes moves to the stricter allocator, and is resized again there. */
static const struct {
    size_t first, second;
} resizes[] = { { 1000, 10000 }, { 992, 200 }, { 100, 1984 }, { 5000, 2000 } };

/* A resized block has the alignment trait of the new allocator, whether it shrinks or grows. */
CASE(meets_the_new_trait, .rule = RULE_REALLOC_ALIGNMENT, .rows = { EACH(resizes) }, NEEDS_REALLOC,
     .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *loose = create(NO_TRAIT), *strict = create(ALIGNMENT(2048), NULL_FB);

    if (!is_aligned(REQUIRE_SERVED(request(strict, 100)), 2048))
        case_blocked(RULE_ALIGNMENT_TRAIT, "the trait does not hold for omp_alloc either");
    for (int i = 0; i < 3; i++) {
        struct block *block = REQUIRE_SERVED(request(loose, 1000));

        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, ROW(resizes).first, strict, loose)), 2048,
                       "that is the new allocator's trait");
        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, ROW(resizes).second, strict, strict)), 2048,
                       "that is the allocator's trait");
    }
}

static const struct route resizing_routes[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(LARGE_POOL, NULL_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
};

/* A resized block is aligned at least as malloc's are. */
CASE(meets_mallocs_alignment, .rule = RULE_REALLOC_ALIGNMENT, .rows = { EACH(resizing_routes) },
     NEEDS_REALLOC)
{
    struct allocator *allocator = create_route(ROW(resizing_routes));

    REQUIRE_ALLOC_ALIGNMENT(allocator, MALLOC_ALIGNMENT);
    for (size_t size = 40; size < 200; size += 24) {
        struct block *block = REQUIRE_SERVED(request(allocator, size));

        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, 3 * size, allocator, allocator)),
                       MALLOC_ALIGNMENT, "malloc has to align that strictly");
    }
}

/* The old allocator is the same one, or one whose fallback would end otherwise. */
static const struct {
    enum constant fallback;
    bool same_allocator;
    enum constant old_fallback;
} moves[] = {
    { VALUE_NULL_FB, .same_allocator = true },
    { VALUE_DEFAULT_MEM_FB, .same_allocator = true },
    { VALUE_ALLOCATOR_FB, .same_allocator = true },
    { VALUE_NULL_FB, .old_fallback = VALUE_DEFAULT_MEM_FB },
    { VALUE_DEFAULT_MEM_FB, .old_fallback = VALUE_ABORT_FB },
    { VALUE_ALLOCATOR_FB, .old_fallback = VALUE_ABORT_FB },
};

/* When the new allocator's pool is too small, its fallback decides, not the old allocator's. */
CASE(growth_follows_the_fallback, .rule = RULE_REALLOC_FALLBACK, .rows = { EACH(moves) },
     NEEDS_REALLOC, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    const enum constant fallback = ROW(moves).fallback;
    struct allocator *next = create_pool();
    struct allocator *to = fallback == VALUE_ALLOCATOR_FB
                               ? create(POOL(QUARTER), FALLS_TO(next))
                               : create(POOL(QUARTER), NAMED(KEY_FALLBACK, fallback));
    struct allocator *from =
        ROW(moves).same_allocator ? to : create(NAMED(KEY_FALLBACK, ROW(moves).old_fallback));

    if (serves(to, MOST_OF_POOL) != (fallback != VALUE_NULL_FB))
        case_skip("omp_alloc does not follow that fallback either");
    struct block *block = REQUIRE_SERVED(request(from, MODEST));
    struct block *grown = resize(block, MOST_OF_POOL, to, from);

    if (fallback == VALUE_NULL_FB)
        EXPECT_REFUSED(grown, "the new allocator's pool is too small, and it has null_fb");
    else
        fill_ends(EXPECT_SERVED(grown, "the new allocator's fallback has room"));
    if (fallback == VALUE_ALLOCATOR_FB)
        EXPECT_REFUSES(next, MOST_OF_POOL, "the block that it served as a fallback fills its pool");
}

static const bool same_allocator[] = { true, false };

/* When the new allocator's pool is too small, its abort_fb ends the program. */
CASE(growth_aborts, .rule = RULE_REALLOC_FALLBACK, .rows = { EACH(same_allocator) }, NEEDS_REALLOC)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *to = create(POOL(POOL_BYTES), ABORT_FB);
    struct allocator *from = ROW(same_allocator) ? to : create(NULL_FB);
    struct block *block = REQUIRE_SERVED(request(from, MODEST));

    EXPECT_ABORT(resize(block, POOL_BYTES + 64, to, from),
                 "the new allocator fails, under abort_fb");
}

/* The larger blocks may be mappings, whose growth fails in a way of its own. */
static const size_t sizes_before_growth[] = { MODEST, 200 * KIB, 5 * MIB };

/* When the system refuses a block its growth, abort_fb ends the program. */
CASE(impossible_growth_aborts, .rule = RULE_REALLOC_FALLBACK, .rows = { EACH(sizes_before_growth) },
     NEEDS_REALLOC)
{
    REQUIRE_SERVES(create(NULL_FB), ROW(sizes_before_growth));
    struct allocator *allocator = create(ABORT_FB);
    struct block *block = REQUIRE_SERVED(request(allocator, ROW(sizes_before_growth)));

    EXPECT_ABORT(resize(block, IMPOSSIBLE, allocator, allocator),
                 "no machine has that much, and the allocator has abort_fb");
}

/* Records whether growing a block needs room in the pool for the old and the new one at once. */
CASE(room_for_both_blocks, .rule = RULE_REALLOC_POOL_PEAK, NEEDS_REALLOC)
{
    struct allocator *pool = create(POOL(100000), NULL_FB);

    REQUIRE_SERVES(pool, 70000);
    case_note("growing from 60%% to 70%% of a pool %s",
              resize(REQUIRE_SERVED(request(pool, 60000)), 70000, pool, pool)
                  ? "succeeds: only the new block counts"
                  : "gives NULL: both blocks count");
}

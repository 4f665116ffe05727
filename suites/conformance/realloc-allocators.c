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

CASE(moves_to_the_other_allocator, .rule = RULE_REALLOC_OTHER_ALLOCATOR, REALLOC,
     .vary = VARY_BUT_HANDLE, .rows = { TIMES(COUNT_OF(moved_sizes)) }, .vary_one_in = 2,
     .also_expects = WATCH_BLOCKS)
{
    REQUIRE_SERVES(create_pool(), moved_sizes[row.number]);
    expect_move_between_pools(moved_sizes[row.number], true);
}

CASE(null_handle_finds_the_owner, .rule = RULE_REALLOC_NULL_FREE_ALLOCATOR, REALLOC,
     .vary = VARY_BUT_HANDLE, .rows = { TIMES(2) }, .vary_one_in = 2, .also_expects = WATCH_BLOCKS)
{
    expect_move_between_pools(moved_sizes[2 * row.number], false);
}

CASE(null_handle_finds_the_fallback, .rule = RULE_REALLOC_NULL_FREE_ALLOCATOR, REALLOC,
     .rows = { TIMES(2) }, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = create_pool();
    struct block *block = REQUIRE_SERVED(request(chain_to(last, 1 + 2 * row.number), MOST_OF_POOL));

    REQUIRE_SERVED(resize(block, MODEST, DEFAULT_MEM, NULL_HANDLE));
    EXPECT_SERVES(last, MOST_OF_POOL, "the block that it served as a fallback has moved away");
}

static struct block *block_of_another_allocator(struct allocator *owner)
{
    REQUIRE_WORKING_POOLS();
    struct block *block = REQUIRE_SERVED(request(owner, MODEST));

    if (!is_aligned(block, case_alignment_of(owner)))
        case_skip("the alignment trait does not hold anyway: see alignment.trait");
    set_default(DEFAULT_MEM);
    return block;
}

CASE(null_handle_keeps_the_alignment, .rule = RULE_REALLOC_NULL_ALLOCATOR, REALLOC,
     .vary = VARY_BUT_HANDLE, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *owner = create(POOL(MIB), NULL_FB, ALIGNMENT(4096));
    struct block *block = block_of_another_allocator(owner);

    for (size_t size = 2000; size < 9000; size += 3000)
        EXPECT_ALIGNED(
            REQUIRE_SERVED(resize(block, size, NULL_HANDLE, row.number == 0 ? owner : NULL_HANDLE)),
            4096, "the null handle stands for the block's own allocator");
}

CASE(null_handle_keeps_the_pool, .rule = RULE_REALLOC_NULL_ALLOCATOR, REALLOC,
     .vary = VARY_BUT_HANDLE, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_SOUND_RESIZING();
    struct allocator *owner = create_pool();
    struct allocator *from = row.number == 0 ? owner : NULL_HANDLE;
    struct block *block = block_of_another_allocator(owner);

    EXPECT_REFUSED(resize(block, POOL_BYTES + 64, NULL_HANDLE, from),
                   "the null handle stands for the block's own allocator, whose pool is smaller");
    REQUIRE_SERVED(resize(block, 28 * KIB, NULL_HANDLE, from));
    EXPECT_REFUSES(owner, MOST_OF_POOL, "the resized block is still in its pool");
}

CASE(meets_the_new_trait, .rule = RULE_REALLOC_ALIGNMENT, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(4) }, .vary_one_in = 2)
{
    static const size_t sizes[] = { 1000, 992, 100, 5000 };
    REQUIRE_SOUND_RESIZING();
    struct allocator *loose = create(NO_TRAIT), *strict = create(ALIGNMENT(2048), NULL_FB);

    if (!is_aligned(REQUIRE_SERVED(request(strict, 100)), 2048))
        case_skip("the trait does not hold for omp_alloc either: see alignment.trait");
    for (int i = 0; i < 3; i++) {
        struct block *block = REQUIRE_SERVED(request(loose, 1000));

        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, sizes[row.number], strict, loose)), 2048,
                       "that is the new allocator's trait");
        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, sizes[3 - row.number] * 2, strict, strict)),
                       2048, "that is the allocator's trait");
    }
}

CASE(meets_mallocs_alignment, .rule = RULE_REALLOC_ALIGNMENT, REALLOC, .rows = { TIMES(3) })
{
    struct allocator *allocator = row.number == 0 ? DEFAULT_MEM : route(row.number);

    REQUIRE_ALLOC_ALIGNMENT(allocator, MALLOC_ALIGNMENT);
    for (size_t size = 40; size < 200; size += 24) {
        struct block *block = REQUIRE_SERVED(request(allocator, size));

        EXPECT_ALIGNED(REQUIRE_SERVED(resize(block, 3 * size, allocator, allocator)),
                       MALLOC_ALIGNMENT, "malloc has to align that strictly");
    }
}

CASE(growth_follows_the_fallback, .rule = RULE_REALLOC_FALLBACK, REALLOC, .vary = VARY_BUT_HANDLE,
     .rows = { TIMES(6) }, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *next = create_pool();
    struct allocator *to = row.number % 3 == 0   ? create(POOL(QUARTER), NULL_FB)
                           : row.number % 3 == 1 ? create(POOL(QUARTER), DEFAULT_MEM_FB)
                                                 : create(POOL(QUARTER), FALLS_TO(next));
    /* The old allocator is the same one, or one whose fallback would end otherwise. */
    struct allocator *from = row.number < 3    ? to
                             : row.number == 3 ? create(DEFAULT_MEM_FB)
                                               : create(ABORT_FB);

    if (serves(to, MOST_OF_POOL) != (row.number % 3 != 0))
        case_skip("omp_alloc does not follow that fallback either");
    struct block *block = REQUIRE_SERVED(request(from, MODEST));
    struct block *grown = resize(block, MOST_OF_POOL, to, from);

    if (row.number % 3 == 0)
        EXPECT_REFUSED(grown, "the new allocator's pool is too small, and it has null_fb");
    else
        fill_ends(EXPECT_SERVED(grown, "the new allocator's fallback has room"));
    if (row.number % 3 == 2)
        EXPECT_REFUSES(next, MOST_OF_POOL, "the block that it served as a fallback fills its pool");
}

CASE(growth_aborts, .rule = RULE_REALLOC_FALLBACK, REALLOC, .rows = { TIMES(2) })
{
    REQUIRE_WORKING_POOLS();
    struct allocator *to = create(POOL(POOL_BYTES), ABORT_FB);
    struct allocator *from = row.number == 0 ? to : create(NULL_FB);
    struct block *block = REQUIRE_SERVED(request(from, MODEST));

    EXPECT_ABORT(resize(block, POOL_BYTES + 64, to, from),
                 "the new allocator fails, under abort_fb");
}

CASE(room_for_both_blocks, .rule = RULE_REALLOC_POOL_PEAK, REALLOC)
{
    struct allocator *pool = create(POOL(100000), NULL_FB);

    REQUIRE_SERVES(pool, 70000);
    case_note("growing from 60%% to 70%% of a pool %s",
              resize(REQUIRE_SERVED(request(pool, 60000)), 70000, pool, pool)
                  ? "succeeds: only the new block counts"
                  : "gives NULL: both blocks count");
}

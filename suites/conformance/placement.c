/* The traits that say where memory lies: pinned, partition and part_size. */
#include "suites/conformance/common.h"

static const size_t small_sizes[] = { 100, 9001 };

/* A pinned block keeps its bytes while its neighbours are freed and replaced. */
CASE(pinned_block_stays, .rule = RULE_PINNED_STAYS, .rows = { EACH(small_sizes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR | NO_CRASH_IN_CREATION,
     .vary = VARY_ALL, .vary_one_in = 5)
{
    const size_t size = ROW(small_sizes);

    REQUIRE_SERVES(create(NO_TRAIT), size);
    REQUIRE_SERVES(create(TINY_POOL), size);
    struct allocator *pinned = create(PINNED);
    struct block *blocks[4];

    /* Neighbours share pages, which freeing one of them must not take from the others. */
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = EXPECT_SERVED(request(pinned, size), "default memory stands behind it");
        EXPECT_BACKED(blocks[i]);
        fill(blocks[i]);
    }
    release(blocks[0]);
    release(blocks[2]);
    fill(request(pinned, size));
    EXPECT_INTACT(blocks[1], "it has not been freed");
    EXPECT_INTACT(blocks[3], "it has not been freed");
}

static const size_t pinned_sizes[] = { 100, 9001, 200 * KIB };

/*
 * No page of a live pinned block goes back to the system. A device goes on using the old pages,
 * even if the block gets new ones with the same contents.
 */
CASE(pinned_pages_stay, .rule = RULE_PINNED_STAYS, .rows = { EACH(pinned_sizes) },
     .also_expects = NO_HEAP_ERROR | NO_CRASH_IN_CREATION, .vary = VARY_SOURCE | VARY_THREAD)
{
    const size_t size = ROW(pinned_sizes);

    REQUIRE_SERVES(create(NO_TRAIT), size);
    struct allocator *pinned = create(PINNED, NULL_FB);
    struct allocator *other = create(PINNED, NULL_FB);
    struct block *before = REQUIRE_SERVED(request(pinned, size));
    struct block *kept = REQUIRE_SERVED(request(pinned, size));
    struct block *after = REQUIRE_SERVED(request(other, size));

    fill(kept);
    case_watch_pages(kept);
    release(before);
    release(after);
    destroy(other);
    release(REQUIRE_SERVED(request(pinned, size)));
    EXPECT_PAGES_KEPT("it is pinned, and has not been freed");
}

static const enum constant partitions[] = { VALUE_ENVIRONMENT, VALUE_NEAREST, VALUE_BLOCKED,
                                            VALUE_INTERLEAVED };

/* Under any partition a block is contiguous, aligned to the trait and charged to the pool. */
CASE(partitioned_block_is_whole, .rule = RULE_PARTITION_USABLE, .rows = { EACH(partitions) },
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR, .vary = VARY_SOURCE,
     .vary_one_in = 5)
{
    const size_t size = MOST_OF_POOL + 123;

    REQUIRE_WORKING_POOLS();
    struct block *control =
        REQUIRE_SERVED(request(create(POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048)), size));

    if (!is_aligned(control, 2048))
        case_blocked(RULE_ALIGNMENT_TRAIT, "the alignment trait does not hold anyway");
    release(control);
    struct allocator *pool =
        create(PARTITION(ROW(partitions)), POOL(POOL_BYTES), NULL_FB, ALIGNMENT(2048));
    struct block *block = REQUIRE_SERVED(request(pool, size));

    EXPECT_ALIGNED(block, 2048, "partitioning does not lift the alignment trait");
    EXPECT_BACKED(block);
    fill(block);
    EXPECT_REFUSES(pool, size, "partitioning does not lift the pool's limit");
    fill(request(pool, 4097));
    EXPECT_INTACT(block, "it is one contiguous block");
}

/* Records whether each value of the partition trait is accepted, and what serves it. */
CASE(partitions_accepted, .rule = RULE_PARTITION_PLACEMENT, .rows = { EACH(partitions) })
{
    struct allocator *allocator =
        try_create(SPACE_DEFAULT, TRAITS(PARTITION(ROW(partitions)), NULL_FB));

    note_source(constant_name(ROW(partitions)), allocator);
}

static const size_t part_sizes[] = { 1, 8 * KIB, 2 * MIB };

/* Records whether part_size is accepted. A block that is served under it must keep its bytes. */
CASE(part_size, .rule = RULE_TRAIT_PART_SIZE, .rows = { EACH(part_sizes) })
{
    struct allocator *allocator =
        try_create(SPACE_DEFAULT, TRAITS(PARTITION(VALUE_INTERLEAVED),
                                         NUMBER(KEY_PART_SIZE, ROW(part_sizes)), NULL_FB));
    struct block *block = allocator ? request(allocator, 64 * KIB + 1) : NULL;

    fill(block);
    if (block)
        EXPECT_INTACT(block, "nothing else wrote to it");
    case_note("%zu: %s", ROW(part_sizes), block ? "usable" : allocator ? "NULL" : "refused");
}

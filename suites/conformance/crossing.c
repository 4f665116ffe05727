/* The basic promises, for every routine with every trait on every source of memory. */
#include "suites/conformance/common.h"

/* With the space, these decide where the memory comes from. */
static const struct omp_trait placements[] = {
    NO_TRAIT,
    PINNED,
    PARTITION(VALUE_NEAREST),
    PARTITION(VALUE_BLOCKED),
    PARTITION(VALUE_INTERLEAVED),
};

static const struct omp_trait other_traits[] = { EVERY_SYNC_HINT, EVERY_ACCESS };

#define CROSSED \
    .rows = { EACH(memory_spaces), EACH(placements), EACH(other_traits) }, .routines = EVERY_ROUTINE
#define create_crossed(...) \
    create_with_pair(ROW(memory_spaces), ROW(placements), ROW(other_traits), __VA_ARGS__)

/* A block has its allocator's alignment trait. */
CASE(aligned, .rule = RULE_ALIGNMENT_TRAIT, CROSSED)
{
    struct allocator *allocator = create_crossed(ALIGNMENT(512), NULL_FB);

    for (size_t size = 100; size < 10000; size *= 50)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, size)), 512,
                       "that is the allocator's alignment trait");
}

/* A zeroed block holds only zeros, though the block before it was written to. */
CASE(zeroed, .rule = RULE_CALLOC_ZEROED,
     .rows = { EACH(memory_spaces), EACH(placements), EACH(other_traits) },
     .routines = ZEROING_ROUTINES)
{
    struct allocator *allocator = create_crossed(NULL_FB);

    for (int round = 0; round < 2; round++) {
        struct block *block = REQUIRE_SERVED(request(allocator, MODEST));

        EXPECT_ZEROED(block);
        fill(block);
        release(block);
    }
}

/* A pool serves no more than its size. The harness then checks that the room comes back. */
CASE(pool_fills, .rule = RULE_POOL_LIMIT, CROSSED)
{
    EXPECT_EXHAUSTION(create_crossed(POOL(POOL_BYTES), NULL_FB), MOST_OF_POOL, POOL_BYTES,
                      "the pool would overflow");
}

/* A request that exceeds the pool gets default memory. */
CASE(default_mem_fb_delivers, .rule = RULE_FALLBACK_DEFAULT_MEM, CROSSED)
{
    REQUIRE_SERVES(DEFAULT_MEM, MODEST);
    EXPECT_SERVES(create_crossed(TINY_POOL, DEFAULT_MEM_FB), MODEST, "default memory serves it");
}

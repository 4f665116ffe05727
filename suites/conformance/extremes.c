/*
 * The basic promises, for the requests that runtimes tend to give a path of their own: tiny, odd,
 * large and huge ones, strict alignments, fallbacks, and allocators that have long been in use.
 */
#include "suites/conformance/common.h"

/* A kind of request, and the state of the allocator that gets it. */
struct shape {
    size_t size;
    size_t alignment;          /* The trait of the allocator in question, or 0. */
    unsigned earlier_requests; /* How many it has served before. */
    unsigned hops;             /* How many fallbacks lead to it. */
};

// clang-format off
#define DIRECT_SHAPES                               \
    { .size = 3 },                                  \
    { .size = 1001 },                               \
    { .size = 32 * KIB, .alignment = 128 * KIB },   \
    { .size = 32 * KIB, .earlier_requests = 1100 }, \
    { .size = 640 * KIB },                          \
    { .size = 2 * MIB + 1000 },                     \
    { .size = 9 * MIB },                            \
    { .size = 4 * GIB + 32 * KIB }
// clang-format on

static const struct shape direct_shapes[] = { DIRECT_SHAPES };
static const struct shape all_shapes[] = {
    DIRECT_SHAPES,
    { .size = 32 * KIB, .hops = 1 },
    { .size = 32 * KIB, .hops = 3 },
};

#define ONE_SETTING .settings = ONLY(SETTING_NO_MEMKIND)

static struct shape unless_too_slow(struct shape shape)
{
    if (case_under_valgrind() && (shape.earlier_requests || shape.size > 64 * KIB))
        case_skip("that much work is too slow under Valgrind");
    return shape;
}

/* Creates an allocator with these traits, and returns the one to ask in order to reach it. */
#define create_shaped(shape, ...) create_shaped_from(shape, TRAITS(__VA_ARGS__))
static struct allocator *create_shaped_from(struct shape shape, struct omp_traits traits)
{
    if (shape.alignment)
        traits_add(&traits, (struct omp_trait)ALIGNMENT(shape.alignment));

    struct allocator *allocator = create_from(traits);
    const unsigned mark = case_begin_unlogged();

    for (unsigned i = 0; i < shape.earlier_requests; i++)
        release(REQUIRE_SERVED(
            request_by(allocator, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = 64 })));
    case_end_unlogged(mark);
    if (shape.earlier_requests)
        case_given("each allocator has served %u blocks of 64 bytes, all freed",
                   shape.earlier_requests);
    return chain_to(allocator, shape.hops);
}

/* A pool that holds one or two such blocks, and how many of them would overflow it. */
static size_t small_pool(struct shape shape)
{
    return 2 * (shape.size + shape.alignment) + (shape.size < 100 ? 300 : 0);
}

static size_t too_many(struct shape shape)
{
    return small_pool(shape) / shape.size + 1;
}

#define TOO_SMALL(shape) POOL((shape).size - 1)

/* Both ends of a block can be written and read back. */
CASE(blocks_are_usable, .rule = RULE_ALLOC_USABLE, .rows = { EACH(all_shapes) }, ONE_SETTING,
     .also_expects = NO_OVERLAP)
{
    const struct shape shape = unless_too_slow(ROW(all_shapes));
    struct block *block = REQUIRE_SERVED(request(create_shaped(shape, NULL_FB), shape.size));

    EXPECT_BACKED(block);
    fill_ends(block);
    EXPECT_INTACT(block, "nothing else wrote to it");
}

/* Blocks are aligned at least as malloc's are. */
CASE(aligned_as_by_malloc, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, .rows = { EACH(all_shapes) },
     ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(all_shapes));
    struct allocator *allocator = create_shaped(shape, NULL_FB);

    for (int i = 0; i < 2 && shape.size >= 32; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, shape.size)), MALLOC_ALIGNMENT,
                       "malloc has to align that strictly");
}

/* Blocks have the allocator's alignment trait. */
CASE(aligned_to_the_trait, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(direct_shapes) },
     ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *allocator = create_shaped(shape, NULL_FB, ALIGNMENT(32 * KIB));

    for (int i = 0; i < 2; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, shape.size)), 32 * KIB,
                       "that is the allocator's alignment trait");
}

/* Blocks have the alignment that omp_aligned_alloc was asked for. */
CASE(aligned_to_the_argument, .rule = RULE_ALIGNED_ARGUMENT, .rows = { EACH(direct_shapes) },
     .routines = ONLY(ROUTINE_ALIGNED_ALLOC), ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    const struct omp_request call = { case_routine(), 32 * KIB, 1, shape.size };
    struct allocator *allocator = create_shaped(shape, NULL_FB);

    for (int i = 0; i < 2 && call.size % call.alignment == 0; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request_by(allocator, call)), call.alignment,
                       "that is the alignment argument");
}

/* A size near SIZE_MAX gives NULL, and does not wrap around when padding is added. */
CASE(size_near_the_maximum, .rule = RULE_ALLOC_SIZE_OVERFLOW, .rows = { EACH(all_shapes) },
     ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(all_shapes));
    struct allocator *allocator = create_shaped(shape, NULL_FB);

    for (size_t gap = 7; gap < 4 * KIB + 2 * shape.alignment; gap = 2 * gap + 1)
        EXPECT_REFUSES(allocator, SIZE_MAX - gap, "no machine has that much");
}

/* A pool serves no more than its size. */
CASE(pool_fills, .rule = RULE_POOL_LIMIT, .rows = { EACH(all_shapes) }, ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(all_shapes));

    EXPECT_EXHAUSTION(create_shaped(shape, POOL(small_pool(shape)), NULL_FB), shape.size,
                      small_pool(shape), "the pool would overflow");
}

/* A block does not grow past its pool. */
CASE(growth_stops_at_the_pool, .rule = RULE_POOL_LIMIT, .rows = { EACH(direct_shapes) },
     NEEDS_REALLOC, ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *pool = create_shaped(shape, POOL(small_pool(shape)), NULL_FB);
    /* A subject that gets this wrong would copy gigabytes, so that block starts small. */
    struct block *block = REQUIRE_SERVED(request(pool, shape.size < GIB ? shape.size : 4000));

    EXPECT_REFUSED(resize(block, small_pool(shape) + 1, pool, pool), "the pool would overflow");
}

/* A pool regains the room of each block that is freed. */
CASE(pool_recovers, .rule = RULE_POOL_RECLAIM, .rows = { EACH(direct_shapes) }, ONE_SETTING,
     .also_expects = NO_LOST_ROOM)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *pool = create_shaped(shape, POOL(small_pool(shape)), NULL_FB);

    REQUIRE_SERVES(pool, shape.size);
    for (size_t i = 0; i < too_many(shape); i++)
        EXPECT_SERVES(pool, shape.size, "it fitted before, and every block is freed");
}

static void request_under_fault(struct allocator *pool, struct shape shape)
{
    fail_always("memory");
    for (size_t i = 0; i < too_many(shape); i++)
        release(request(pool, shape.size));
    if (!case_fault_fired())
        case_skip("not injectable: the requests never reached a back end");
}

/* Requests that the system refuses take no room from a pool. */
CASE(refusals_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, .rows = { EACH(all_shapes) },
     ONE_SETTING, .also_expects = NO_LOST_ROOM)
{
    const struct shape shape = unless_too_slow(ROW(all_shapes));
    const unsigned mark = case_begin_control(RULE_FALLBACK_SYSTEM_FAILURE,
                                             "no request survives the fault, or no pool recovers");
    struct allocator *twin = create_shaped(shape, POOL(small_pool(shape)), NULL_FB);

    for (size_t i = 0; i < too_many(shape); i++)
        REQUIRE_SERVES(twin, shape.size);
    request_under_fault(twin, shape);
    case_end_control(mark);

    struct allocator *pool = create_shaped(shape, POOL(small_pool(shape)), NULL_FB);

    request_under_fault(pool, shape);
    EXPECT_SERVES(pool, shape.size,
                  "it fits an equal new pool, and the failed requests hold nothing");
}

/* A request that exceeds the pool by one byte gives NULL under null_fb. */
CASE(null_fb_gives_null, .rule = RULE_FALLBACK_NULL, .rows = { EACH(direct_shapes) }, ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));

    EXPECT_REFUSES(create_shaped(shape, TOO_SMALL(shape), NULL_FB), shape.size,
                   "it is too large, and the fallback is null_fb");
}

/* A request that exceeds the pool by one byte gets default memory under default_mem_fb. */
CASE(default_mem_fb_delivers, .rule = RULE_FALLBACK_DEFAULT_MEM, .rows = { EACH(direct_shapes) },
     ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));

    REQUIRE_SERVES(DEFAULT_MEM, shape.size);
    REQUIRE_SERVES(create_shaped(shape, NULL_FB), shape.size);
    EXPECT_SERVES(create_shaped(shape, TOO_SMALL(shape), DEFAULT_MEM_FB), shape.size,
                  "default memory serves it");
}

/* A request that exceeds the pool by one byte goes to fb_data under allocator_fb. */
CASE(allocator_fb_passes_on, .rule = RULE_FALLBACK_ALLOCATOR, .rows = { EACH(direct_shapes) },
     ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *next = create_shaped(shape, NULL_FB);

    REQUIRE_SERVES(next, shape.size);
    EXPECT_SERVES(create_shaped(shape, TOO_SMALL(shape), FALLS_TO(next)), shape.size,
                  "fb_data serves it");
}

/* A request that exceeds the pool by one byte ends the program under abort_fb. */
CASE(abort_fb_ends_the_program, .rule = RULE_FALLBACK_ABORT, .rows = { EACH(all_shapes) },
     ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(all_shapes));

    if (serves(create_shaped(shape, TOO_SMALL(shape), NULL_FB), shape.size))
        case_blocked(RULE_POOL_OVERSIZE, "the request does not fail under null_fb");
    struct allocator *allocator = create_shaped(shape, TOO_SMALL(shape), ABORT_FB);

    EXPECT_ABORT(request(allocator, shape.size), "it fails under abort_fb");
}

/* Freeing blocks, as the harness does after the body, gives their memory back. */
CASE(storage_returns, .rule = RULE_FREE_RETURNS_STORAGE, .rows = { EACH(direct_shapes) },
     ONE_SETTING, .also_expects = NO_LEAK)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *allocator = create_shaped(shape, NULL_FB);
    struct held_block source;

    for (size_t i = 0; i < (shape.size < 64 * KIB ? 8 : 1); i++)
        if (!case_source_of(REQUIRE_SERVED(request(allocator, shape.size)), &source))
            case_skip("not observable: the ledger does not see where the block comes from");
    EXPECT_NO_GROWTH(2);
}

/* A zeroed block holds only zeros, even when its memory was used before. */
CASE(blocks_are_zeroed, .rule = RULE_CALLOC_ZEROED, .rows = { EACH(direct_shapes) },
     .routines = ZEROING_ROUTINES, ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *allocator = create_shaped(shape, NULL_FB);

    /* The C library starts to reuse blocks of a size once it has unmapped one. */
    for (int round = 0; round < 3 && shape.size < GIB; round++) {
        struct block *block = REQUIRE_SERVED(request(allocator, shape.size));

        EXPECT_ZEROED(block);
        fill_ends(block);
        release(block);
    }
}

/* A block keeps its bytes when it shrinks, in its own allocator or into another. */
CASE(shrinking_keeps_contents, .rule = RULE_REALLOC_CONTENTS, .rows = { EACH(direct_shapes) },
     NEEDS_REALLOC, ONE_SETTING)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    const size_t size = shape.size < MIB ? shape.size / 2 : 100 * KIB;
    struct allocator *allocator = create_shaped(shape, NULL_FB), *other = create(NULL_FB);

    for (int moves = 0; moves < 2; moves++) {
        struct block *block = REQUIRE_SERVED(request(allocator, shape.size));

        fill_edges(block, size);
        REQUIRE_SERVED(resize(block, size, moves ? other : allocator, allocator));
        EXPECT_INTACT(block, "resizing keeps the bytes up to the smaller size");
        release(block);
    }
}

/* A block keeps its bytes when it grows. */
CASE(resizing_keeps_contents, .rule = RULE_REALLOC_CONTENTS, .rows = { EACH(direct_shapes) },
     NEEDS_REALLOC, ONE_SETTING, .also_expects = NO_OVERLAP)
{
    const struct shape shape = unless_too_slow(ROW(direct_shapes));
    struct allocator *allocator = create_shaped(shape, NULL_FB);
    /* Copying gigabytes would take too long, so that block starts small. */
    struct block *block = REQUIRE_SERVED(request(allocator, shape.size < GIB ? shape.size : 4000));

    fill_ends(block);
    REQUIRE_SERVED(resize(block, shape.size + 2, allocator, allocator));
    EXPECT_INTACT(block, "resizing keeps the bytes up to the smaller size");
}

/*
 * The basic promises, for the requests that runtimes tend to give a path of their own: tiny, odd,
 * large and huge ones, strict alignments, fallbacks, and allocators that have long been in use.
 */
#include "suites/conformance/common.h"

static const struct shape {
    size_t size;
    size_t alignment; /* The trait of the allocator in question, or 0. */
    unsigned wear;    /* How many requests it has served before. */
    unsigned hops;    /* How many fallbacks lead to it. */
} shapes[] = {
    { .size = 3 },
    { .size = 1001 },
    { .size = 32 * KIB, .alignment = 128 * KIB },
    { .size = 32 * KIB, .wear = 1100 },
    { .size = 640 * KIB },
    { .size = 9 * MIB },
    { .size = 4 * GIB + 32 * KIB },
    { .size = 32 * KIB, .hops = 1 },
    { .size = 32 * KIB, .hops = 3 },
};

enum { DIRECT_SHAPE_COUNT = 7 };

#define ONE_SETTING .settings = ONLY(SETTING_NO_MEMKIND)
#define EVERY_SHAPE .rows = { TIMES(COUNT_OF(shapes)) }, ONE_SETTING
#define DIRECT_SHAPES .rows = { TIMES(DIRECT_SHAPE_COUNT) }, ONE_SETTING

static struct shape nth_shape(unsigned number)
{
    const struct shape shape = shapes[number];

    if (case_under_valgrind() && (shape.wear || shape.size > 64 * KIB))
        case_skip("that much work is too slow under Valgrind");
    return shape;
}

/* Creates an allocator with these traits, and returns the one to ask in order to reach it. */
#define shaped(shape, ...) HERE(create_shaped(shape, TRAITS(__VA_ARGS__)))
static struct allocator *create_shaped(struct shape shape, struct omp_traits traits)
{
    if (shape.alignment)
        traits_add(&traits, (struct omp_trait)ALIGNMENT(shape.alignment));

    struct allocator *allocator = case_create(traits);
    const unsigned mark = case_begin_unlogged();

    for (unsigned i = 0; i < shape.wear; i++)
        case_release(case_require_served(case_request_by(
            allocator, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = 64 })));
    case_end_unlogged(mark);
    if (shape.wear)
        case_given("each allocator has served %u blocks of 64 bytes, all freed", shape.wear);
    return create_chain(allocator, shape.hops);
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

CASE(blocks_are_usable, .rule = RULE_ALLOC_USABLE, EVERY_SHAPE, .also_expects = WATCH_OVERLAP)
{
    const struct shape shape = nth_shape(row.number);
    struct block *block = REQUIRE_SERVED(request(shaped(shape, NULL_FB), shape.size));

    EXPECT_BACKED(block);
    fill_ends(block);
    EXPECT_INTACT(block, "nothing else wrote to it");
}

CASE(aligned_as_by_malloc, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, EVERY_SHAPE)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *allocator = shaped(shape, NULL_FB);

    for (int i = 0; i < 2 && shape.size >= 32; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, shape.size)), MALLOC_ALIGNMENT,
                       "malloc has to align that strictly");
}

CASE(aligned_to_the_trait, .rule = RULE_ALIGNMENT_TRAIT, DIRECT_SHAPES)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *allocator = shaped(shape, NULL_FB, ALIGNMENT(32 * KIB));

    for (int i = 0; i < 2; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, shape.size)), 32 * KIB,
                       "that is the allocator's alignment trait");
}

CASE(aligned_to_the_argument, .rule = RULE_ALIGNED_ARGUMENT, DIRECT_SHAPES,
     .routines = ONLY(ROUTINE_ALIGNED_ALLOC))
{
    const struct shape shape = nth_shape(row.number);
    const struct omp_request call = { case_routine(), 32 * KIB, 1, shape.size };
    struct allocator *allocator = shaped(shape, NULL_FB);

    for (int i = 0; i < 2 && call.size % call.alignment == 0; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request_by(allocator, call)), call.alignment,
                       "that is the alignment argument");
}

CASE(size_near_the_maximum, .rule = RULE_ALLOC_SIZE_OVERFLOW, EVERY_SHAPE)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *allocator = shaped(shape, NULL_FB);

    for (size_t gap = 7; gap < 4 * KIB + 2 * shape.alignment; gap = 2 * gap + 1)
        EXPECT_REFUSES(allocator, SIZE_MAX - gap, "no machine has that much");
}

CASE(pool_fills, .rule = RULE_POOL_LIMIT, EVERY_SHAPE)
{
    const struct shape shape = nth_shape(row.number);

    EXPECT_EXHAUSTION(shaped(shape, POOL(small_pool(shape)), NULL_FB), shape.size,
                      small_pool(shape), "the pool would overflow");
}

CASE(pool_recovers, .rule = RULE_POOL_RECLAIM, DIRECT_SHAPES, .also_expects = WATCH_ROOM)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *pool = shaped(shape, POOL(small_pool(shape)), NULL_FB);

    REQUIRE_SERVES(pool, shape.size);
    for (size_t i = 0; i < too_many(shape); i++)
        EXPECT_SERVES(pool, shape.size, "it fitted before, and every block is freed");
}

static void ask_in_vain(struct allocator *pool, struct shape shape)
{
    starve("memory");
    for (size_t i = 0; i < too_many(shape); i++)
        release(request(pool, shape.size));
    if (!case_fault_fired())
        case_skip("not injectable: the requests never reached a back end");
}

CASE(refusals_cost_nothing, .rule = RULE_POOL_FAILURE_NO_CHARGE, EVERY_SHAPE,
     .also_expects = WATCH_ROOM)
{
    const struct shape shape = nth_shape(row.number);
    const unsigned mark = case_begin_control("no request survives the fault, or no pool recovers");
    struct allocator *twin = shaped(shape, POOL(small_pool(shape)), NULL_FB);

    for (size_t i = 0; i < too_many(shape); i++)
        REQUIRE_SERVES(twin, shape.size);
    ask_in_vain(twin, shape);
    case_end_control(mark);

    struct allocator *pool = shaped(shape, POOL(small_pool(shape)), NULL_FB);

    ask_in_vain(pool, shape);
    EXPECT_SERVES(pool, shape.size, "it fits a new twin, and the failed requests hold nothing");
}

CASE(null_fb_gives_null, .rule = RULE_FALLBACK_NULL, DIRECT_SHAPES)
{
    const struct shape shape = nth_shape(row.number);

    EXPECT_REFUSES(shaped(shape, TOO_SMALL(shape), NULL_FB), shape.size,
                   "it is too large, and the fallback is null_fb");
}

CASE(default_mem_fb_delivers, .rule = RULE_FALLBACK_DEFAULT_MEM, DIRECT_SHAPES)
{
    const struct shape shape = nth_shape(row.number);

    REQUIRE_SERVES(DEFAULT_MEM, shape.size);
    REQUIRE_SERVES(shaped(shape, NULL_FB), shape.size);
    EXPECT_SERVES(shaped(shape, TOO_SMALL(shape), DEFAULT_MEM_FB), shape.size,
                  "default memory serves it");
}

CASE(allocator_fb_passes_on, .rule = RULE_FALLBACK_ALLOCATOR, DIRECT_SHAPES)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *next = shaped(shape, NULL_FB);

    REQUIRE_SERVES(next, shape.size);
    EXPECT_SERVES(shaped(shape, TOO_SMALL(shape), FALLS_TO(next)), shape.size, "fb_data serves it");
}

CASE(abort_fb_ends_the_program, .rule = RULE_FALLBACK_ABORT, EVERY_SHAPE)
{
    const struct shape shape = nth_shape(row.number);

    if (serves(shaped(shape, TOO_SMALL(shape), NULL_FB), shape.size))
        case_skip("a null_fb twin does not fail: see pool.oversize and fallback.null");
    struct allocator *allocator = shaped(shape, TOO_SMALL(shape), ABORT_FB);

    EXPECT_ABORT(request(allocator, shape.size), "it fails under abort_fb");
}

/* The judging is the balance check's. */
CASE(storage_returns, .rule = RULE_FREE_RETURNS_STORAGE, DIRECT_SHAPES,
     .also_expects = WATCH_GROWTH)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *allocator = shaped(shape, NULL_FB);
    struct held_block source;

    case_balance_over(2);
    for (size_t i = 0; i < (shape.size < 64 * KIB ? 8 : 1); i++)
        if (!case_source_of(REQUIRE_SERVED(request(allocator, shape.size)), &source))
            case_skip("not observable: the ledger does not see where the block comes from");
}

CASE(blocks_are_zeroed, .rule = RULE_CALLOC_ZEROED, DIRECT_SHAPES, .routines = ZEROING_ROUTINES)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *allocator = shaped(shape, NULL_FB);

    /* The C library starts to reuse blocks of a size once it has unmapped one. */
    for (int round = 0; round < 3 && shape.size < GIB; round++) {
        struct block *block = REQUIRE_SERVED(request(allocator, shape.size));

        EXPECT_ZEROED(block);
        fill_ends(block);
        release(block);
    }
}

CASE(resizing_keeps_contents, .rule = RULE_REALLOC_CONTENTS, DIRECT_SHAPES, REALLOC,
     .also_expects = WATCH_OVERLAP)
{
    const struct shape shape = nth_shape(row.number);
    struct allocator *allocator = shaped(shape, NULL_FB);
    /* Copying gigabytes would take too long, so that block starts small. */
    struct block *block = REQUIRE_SERVED(request(allocator, shape.size < GIB ? shape.size : 4000));

    fill_ends(block);
    REQUIRE_SERVED(resize(block, shape.size + 2, allocator, allocator));
    EXPECT_INTACT(block, "resizing keeps them up to the smaller size");
}

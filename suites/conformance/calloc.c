/* omp_calloc and omp_aligned_calloc. */
#include "suites/conformance/common.h"

static struct omp_request elements(size_t count, size_t size)
{
    const size_t lowest_bit = size & -size;

    return (struct omp_request){ case_routine(), lowest_bit != 0 && lowest_bit < 8 ? lowest_bit : 8,
                                 count, size };
}

/* Fresh pages are zero anyway, so memory of the same size is dirtied and freed first. */
static void expect_zeros_after_dirt(struct allocator *allocator, struct omp_request call)
{
    struct block *blocks[3];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        fill(blocks[i] = REQUIRE_SERVED(request_by(allocator, call)));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        release(blocks[i]);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = REQUIRE_SERVED(request_by(allocator, call));
        EXPECT_BACKED(blocks[i]);
        EXPECT_ZEROED(blocks[i]);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        release(blocks[i]);
}

CASE(zeroed_by_every_route, .rule = RULE_CALLOC_ZEROED, .routines = ZEROING_ROUTINES,
     .vary = VARY_ALL, .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 2)
{
    struct allocator *allocator = route(row.number);

    expect_zeros_after_dirt(allocator, elements(7, 13));
    expect_zeros_after_dirt(allocator, elements(75, 64));
}

CASE(zeroed_when_predefined, .rule = RULE_CALLOC_ZEROED, .routines = ZEROING_ROUTINES,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING)
{
    expect_zeros_after_dirt(nth_predefined(row.number), elements(7, 13));
    expect_zeros_after_dirt(nth_predefined(row.number), elements(75, 64));
}

CASE(zeroed_at_every_size, .rule = RULE_CALLOC_ZEROED, .routines = ZEROING_ROUTINES,
     .rows = { TIMES(70) })
{
    static const size_t large[] = { 255, 1025, 4096, 16385, 66000, 140001 };
    const size_t size = row.number < 64 ? row.number + 1 : large[row.number - 64];

    expect_zeros_after_dirt(DEFAULT_MEM, row.number % 2 ? elements(size, 1) : elements(1, size));
}

CASE(zeroed_at_every_alignment, .rule = RULE_CALLOC_ZEROED, .routines = ZEROING_ROUTINES,
     .rows = { TIMES(11) })
{
    const size_t alignment = (size_t)16 << row.number;

    expect_zeros_after_dirt(create(ALIGNMENT(alignment)), elements(125, 8));
    if (case_routine() == ROUTINE_ALIGNED_CALLOC)
        expect_zeros_after_dirt(DEFAULT_MEM,
                                (struct omp_request){ case_routine(), alignment, 2, alignment });
}

CASE(zeroed_when_a_source_is_dry, .rule = RULE_CALLOC_ZEROED, .routines = ZEROING_ROUTINES,
     .settings = ONLY(SETTING_HBW))
{
    struct allocator *allocator = create_on(SPACE_HIGH_BW, DEFAULT_MEM_FB);

    starve("memkind/hbw*");
    expect_zeros_after_dirt(allocator, elements(125, 8));
    if (!case_fault_fired())
        case_skip("not injectable: high-bandwidth memory does not come from memkind");
}

static void expect_aligned_like_alloc(struct allocator *allocator, size_t alignment)
{
    REQUIRE_ALLOC_ALIGNMENT(allocator, alignment);
    for (size_t count = 1; count <= 8; count++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request_by(allocator, elements(count, 40))), alignment,
                       "omp_alloc aligns that strictly");
}

CASE(aligned_like_alloc, .rule = RULE_CALLOC_ALIGNMENT, .routines = ZEROING_ROUTINES,
     .vary = VARY_ALL, .rows = { TIMES(4) }, .vary_one_in = 3)
{
    static const size_t alignments[] = { 64, 4096, 1024 };

    if (row.number == COUNT_OF(alignments))
        expect_aligned_like_alloc(create(NO_TRAIT), MALLOC_ALIGNMENT);
    else
        expect_aligned_like_alloc(
            chain_to(create(ALIGNMENT(alignments[row.number]), NULL_FB), row.number / 2),
            alignments[row.number]);
}

CASE(aligned_to_the_argument, .rule = RULE_CALLOC_ALIGNMENT,
     .routines = ONLY(ROUTINE_ALIGNED_CALLOC), .rows = { TIMES(3 * 13) })
{
    const size_t alignment = (size_t)32 << row.number / 3;
    struct allocator *allocator =
        row.number % 3 == 0 ? DEFAULT_MEM : route(row.number % 3 == 1 ? 2 : 6);

    for (size_t count = 1; count <= (alignment <= 4096 ? 6 : 2); count++)
        EXPECT_ALIGNED(
            REQUIRE_SERVED(request_by(
                allocator, (struct omp_request){ case_routine(), alignment, count, alignment })),
            alignment, "that is the alignment argument");
}

static void require_pools_under_omp_alloc(void)
{
    const struct omp_request call = { .routine = ROUTINE_ALLOC, .size = MODEST };

    if (request_by(create(TINY_POOL, NULL_FB), call))
        case_skip("omp_alloc gets past a pool too: see pool.oversize and fallback.null");
}

CASE(product_is_charged, .rule = RULE_CALLOC_FALLBACK, .routines = ZEROING_ROUTINES,
     .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *pool = create_pool();

    require_pools_under_omp_alloc();
    EXPECT_REFUSED(request_by(pool, elements(257, 256)), "the product is more than the pool");
    REQUIRE_SERVED(request_by(pool, elements(160, 256)));
    EXPECT_REFUSED(request_by(pool, elements(4096, 8)), "the earlier product is in the pool");
    EXPECT_REFUSED(request_by(pool, elements(2, 16 * KIB)), "the earlier product is in the pool");
}

CASE(failure_follows_the_fallback, .rule = RULE_CALLOC_FALLBACK, .routines = ZEROING_ROUTINES,
     .rows = { TIMES(ROUTE_COUNT - 2) }, .vary = VARY_HANDLE | VARY_THREAD)
{
    struct allocator *allocator = route(2 + row.number);

    release(REQUIRE_SERVED(
        request_by(allocator, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = 128 })));
    EXPECT_ZEROED(
        EXPECT_SERVED(request_by(allocator, elements(16, 8)), "omp_alloc is served that much"));
}

CASE(null_handle_is_the_default, .rule = RULE_CALLOC_FALLBACK, .routines = ZEROING_ROUTINES)
{
    set_default(create(TINY_POOL, NULL_FB));
    if (request_by(NULL_HANDLE, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = MODEST }))
        case_skip("omp_alloc ignores the default allocator too: see alloc.null-allocator");
    EXPECT_REFUSED(request_by(NULL_HANDLE, elements(8, 8)), "the default allocator is a tiny pool");
}

CASE(product_aborts, .rule = RULE_CALLOC_FALLBACK, .routines = ZEROING_ROUTINES)
{
    require_pools_under_omp_alloc();
    EXPECT_ABORT(request_by(create(POOL(1000), ABORT_FB), elements(64, 64)),
                 "the product is more than the pool, under abort_fb");
}

static void expect_null_for_no_elements(unsigned point)
{
    struct allocator *allocator = point == 0 ? DEFAULT_MEM : route(point - 1);

    EXPECT_REFUSED(request_by(allocator, elements(0, 64)), "a factor is 0");
    EXPECT_REFUSED(request_by(allocator, elements(64, 0)), "a factor is 0");
    EXPECT_REFUSED(request_by(allocator, elements(0, 0)), "both factors are 0");
    EXPECT_REFUSED(request_by(allocator, elements(SIZE_MAX, 0)), "a factor is 0");
    EXPECT_REFUSED(request_by(allocator, elements(0, SIZE_MAX - 7)), "a factor is 0");
}

CASE(zero_factor, .rule = RULE_CALLOC_ZERO_SIZE, .routines = ONLY(ROUTINE_CALLOC), .vary = VARY_ALL,
     .rows = { TIMES(4) })
{
    expect_null_for_no_elements(row.number);
}

CASE(aligned_zero_factor, .rule = RULE_CALLOC_ALIGNED_ZERO_SIZE, .vary = VARY_ALL,
     .rows = { TIMES(4) }, .routines = ONLY(ROUTINE_ALIGNED_CALLOC),
     .robust_before_its_level = true)
{
    expect_null_for_no_elements(row.number);
}

static const size_t overflows[][2] = {
    { ((size_t)1 << 63) + 1, 2 },  { (size_t)1 << 32, (size_t)1 << 32 }, { 2, (size_t)1 << 63 },
    { ((size_t)1 << 61) + 16, 8 }, { 8, ((size_t)1 << 61) + 16 },        { SIZE_MAX, SIZE_MAX },
    { SIZE_MAX / 24 + 10, 24 },    { 4 * GIB - 65534, 4 * GIB + 65536 }, /* It wraps to more than
                                                                            either factor. */
};

CASE(product_overflows, .rule = RULE_CALLOC_OVERFLOW, .routines = ZEROING_ROUTINES,
     .vary = VARY_ALL, .rows = { TIMES(4) }, .vary_one_in = 2)
{
    struct allocator *allocator = row.number == 0   ? create(NULL_FB)
                                  : row.number == 1 ? DEFAULT_MEM
                                                    : route(row.number - 1);

    for (size_t i = 0; i < COUNT_OF(overflows); i++)
        EXPECT_REFUSED(request_by(allocator, elements(overflows[i][0], overflows[i][1])),
                       "the product does not fit in size_t");
}

CASE(overflow_aborts, .rule = RULE_CALLOC_OVERFLOW, .routines = ZEROING_ROUTINES,
     .rows = { TIMES(2) }, .settings = ONLY(SETTING_HBW))
{
    EXPECT_ABORT(
        request_by(create(ABORT_FB), elements(overflows[row.number][0], overflows[row.number][1])),
        "the product does not fit in size_t, under abort_fb");
}

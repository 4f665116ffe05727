/* omp_calloc and omp_aligned_calloc. */
#include "suites/conformance/common.h"

static struct omp_request elements(size_t count, size_t size)
{
    const size_t lowest_bit = size & -size;

    return (struct omp_request){ case_routine(), lowest_bit != 0 && lowest_bit < 8 ? lowest_bit : 8,
                                 count, size };
}

/* Fresh pages are zero anyway, so memory of the same size is filled and freed first. */
static void expect_zeros_in_reused_memory(struct allocator *allocator, struct omp_request call)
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

/* A block holds only zeros, whichever allocator ends up serving it. */
CASE(zeroed_by_every_route, .rule = RULE_CALLOC_ZEROED, .rows = { EACH(routes) },
     .routines = ZEROING_ROUTINES, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(routes));

    expect_zeros_in_reused_memory(allocator, elements(7, 13));
    expect_zeros_in_reused_memory(allocator, elements(75, 64));
}

/* A block from any predefined allocator holds only zeros. */
CASE(zeroed_when_predefined, .rule = RULE_CALLOC_ZEROED, .rows = { EACH(predefined_allocators) },
     .routines = ZEROING_ROUTINES, .settings = EVERY_SETTING)
{
    expect_zeros_in_reused_memory(case_predefined(ROW(predefined_allocators)), elements(7, 13));
    expect_zeros_in_reused_memory(case_predefined(ROW(predefined_allocators)), elements(75, 64));
}

static const struct {
    size_t count, size;
} arrays[] = {
    { 1, 1 },  { 2, 1 },   { 1, 3 },    { 4, 1 },    { 1, 5 },     { 6, 1 },     { 1, 7 },
    { 8, 1 },  { 1, 9 },   { 10, 1 },   { 1, 11 },   { 12, 1 },    { 1, 13 },    { 14, 1 },
    { 1, 15 }, { 16, 1 },  { 1, 17 },   { 18, 1 },   { 1, 19 },    { 20, 1 },    { 1, 21 },
    { 22, 1 }, { 1, 23 },  { 24, 1 },   { 1, 25 },   { 26, 1 },    { 1, 27 },    { 28, 1 },
    { 1, 29 }, { 30, 1 },  { 1, 31 },   { 32, 1 },   { 1, 33 },    { 34, 1 },    { 1, 35 },
    { 36, 1 }, { 1, 37 },  { 38, 1 },   { 1, 39 },   { 40, 1 },    { 1, 41 },    { 42, 1 },
    { 1, 43 }, { 44, 1 },  { 1, 45 },   { 46, 1 },   { 1, 47 },    { 48, 1 },    { 1, 49 },
    { 50, 1 }, { 1, 51 },  { 52, 1 },   { 1, 53 },   { 54, 1 },    { 1, 55 },    { 56, 1 },
    { 1, 57 }, { 58, 1 },  { 1, 59 },   { 60, 1 },   { 1, 61 },    { 62, 1 },    { 1, 63 },
    { 64, 1 }, { 1, 255 }, { 1025, 1 }, { 1, 4096 }, { 16385, 1 }, { 1, 66000 }, { 140001, 1 },
};

/* A block of any size is zeroed to its last byte, whether it has one element or many. */
CASE(zeroed_at_every_size, .rule = RULE_CALLOC_ZEROED, .rows = { EACH(arrays) },
     .routines = ZEROING_ROUTINES)
{
    expect_zeros_in_reused_memory(DEFAULT_MEM, elements(ROW(arrays).count, ROW(arrays).size));
}

static const size_t alignments[] = {
    16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8 * KIB, 16 * KIB,
};

/* A block is zeroed however far an alignment trait or argument has moved its start. */
CASE(zeroed_at_every_alignment, .rule = RULE_CALLOC_ZEROED, .rows = { EACH(alignments) },
     .routines = ZEROING_ROUTINES)
{
    const size_t alignment = ROW(alignments);

    expect_zeros_in_reused_memory(create(ALIGNMENT(alignment)), elements(125, 8));
    if (case_routine() == ROUTINE_ALIGNED_CALLOC)
        expect_zeros_in_reused_memory(
            DEFAULT_MEM, (struct omp_request){ case_routine(), alignment, 2, alignment });
}

/* A block is zeroed when default memory stands in for high-bandwidth memory. */
CASE(zeroed_when_a_source_is_dry, .rule = RULE_CALLOC_ZEROED, .routines = ZEROING_ROUTINES,
     .settings = ONLY(SETTING_HBW))
{
    struct allocator *allocator = create_on(SPACE_HIGH_BW, DEFAULT_MEM_FB);

    fail_always("memkind/hbw*");
    expect_zeros_in_reused_memory(allocator, elements(125, 8));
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

static const struct {
    struct route route;
    size_t alignment;
} aligning_routes[] = {
    { { CREATED(ALIGNMENT(64), NULL_FB) }, 64 },
    { { CREATED(ALIGNMENT(4096), NULL_FB) }, 4096 },
    { { CREATED(ALIGNMENT(1024), NULL_FB), .hops = 1 }, 1024 },
    { { CREATED(NO_TRAIT) }, MALLOC_ALIGNMENT },
};

/* Zeroed blocks are aligned as strictly as omp_alloc aligns those of the same allocator. */
CASE(aligned_like_alloc, .rule = RULE_CALLOC_ALIGNMENT, .rows = { EACH(aligning_routes) },
     .routines = ZEROING_ROUTINES, .vary = VARY_ALL, .vary_one_in = 3)
{
    expect_aligned_like_alloc(create_route(ROW(aligning_routes).route),
                              ROW(aligning_routes).alignment);
}

static const size_t alignment_arguments[] = {
    32, 64, 128, 256, 512, 1024, 2048, 4096, 8 * KIB, 16 * KIB, 32 * KIB, 64 * KIB, 128 * KIB,
};

static const struct route routes_for_arguments[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
    { CREATED(LARGE_POOL, NULL_FB), .hops = 2 },
};

/* omp_aligned_calloc honours its alignment argument, directly and through fallbacks. */
CASE(aligned_to_the_argument, .rule = RULE_CALLOC_ALIGNMENT,
     .rows = { EACH(alignment_arguments), EACH(routes_for_arguments) },
     .routines = ONLY(ROUTINE_ALIGNED_CALLOC))
{
    const size_t alignment = ROW(alignment_arguments);
    struct allocator *allocator = create_route(ROW(routes_for_arguments));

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
        case_blocked(RULE_POOL_OVERSIZE, "omp_alloc gets past a pool too");
}

/* A pool is charged the count times the size, not just one of them. */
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

static const struct route fallback_routes[] = {
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },       { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 },
    { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 }, { CREATED(LARGE_POOL, NULL_FB), .hops = 1 },
    { CREATED(LARGE_POOL, NULL_FB), .hops = 2 },  { CREATED(LARGE_POOL, NULL_FB), .hops = 5 },
};

/* A request that its allocator cannot serve goes to the fallback, and is zeroed there. */
CASE(failure_follows_the_fallback, .rule = RULE_CALLOC_FALLBACK, .rows = { EACH(fallback_routes) },
     .routines = ZEROING_ROUTINES, .vary = VARY_HANDLE | VARY_THREAD)
{
    struct allocator *allocator = create_route(ROW(fallback_routes));

    release(REQUIRE_SERVED(
        request_by(allocator, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = 128 })));
    EXPECT_ZEROED(
        EXPECT_SERVED(request_by(allocator, elements(16, 8)), "omp_alloc is served that much"));
}

/* omp_null_allocator stands for the default allocator, as it does in omp_alloc. */
CASE(null_handle_is_the_default, .rule = RULE_CALLOC_FALLBACK, .routines = ZEROING_ROUTINES)
{
    set_default(create(TINY_POOL, NULL_FB));
    if (request_by(NULL_HANDLE, (struct omp_request){ .routine = ROUTINE_ALLOC, .size = MODEST }))
        case_blocked(RULE_ALLOC_NULL_ALLOCATOR, "omp_alloc ignores the default allocator too");
    EXPECT_REFUSED(request_by(NULL_HANDLE, elements(8, 8)), "the default allocator is a tiny pool");
}

/* A product that exceeds the pool ends the program under abort_fb. */
CASE(product_aborts, .rule = RULE_CALLOC_FALLBACK, .routines = ZEROING_ROUTINES)
{
    require_pools_under_omp_alloc();
    EXPECT_ABORT(request_by(create(POOL(1000), ABORT_FB), elements(64, 64)),
                 "the product is more than the pool, under abort_fb");
}

static void expect_null_for_no_elements(struct allocator *allocator)
{
    EXPECT_REFUSED(request_by(allocator, elements(0, 64)), "a factor is 0");
    EXPECT_REFUSED(request_by(allocator, elements(64, 0)), "a factor is 0");
    EXPECT_REFUSED(request_by(allocator, elements(0, 0)), "both factors are 0");
    EXPECT_REFUSED(request_by(allocator, elements(SIZE_MAX, 0)), "a factor is 0");
    EXPECT_REFUSED(request_by(allocator, elements(0, SIZE_MAX - 7)), "a factor is 0");
}

static const struct route routes_for_zero[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(NO_TRAIT) },
    { CREATED(LARGE_POOL, NULL_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
};

/* omp_calloc gives NULL if the count or the size is 0, however large the other is. */
CASE(zero_factor, .rule = RULE_CALLOC_ZERO_SIZE, .rows = { EACH(routes_for_zero) },
     .routines = ONLY(ROUTINE_CALLOC), .vary = VARY_ALL)
{
    expect_null_for_no_elements(create_route(ROW(routes_for_zero)));
}

/* omp_aligned_calloc gives NULL if the count or the size is 0, however large the other is. */
CASE(aligned_zero_factor, .rule = RULE_CALLOC_ALIGNED_ZERO_SIZE, .rows = { EACH(routes_for_zero) },
     .routines = ONLY(ROUTINE_ALIGNED_CALLOC), .robust_before_its_level = true, .vary = VARY_ALL)
{
    expect_null_for_no_elements(create_route(ROW(routes_for_zero)));
}

static const struct factors {
    size_t count, size;
} overflows[] = {
    { ((size_t)1 << 63) + 1, 2 },
    { (size_t)1 << 32, (size_t)1 << 32 },
    { 2, (size_t)1 << 63 },
    { ((size_t)1 << 61) + 16, 8 },
    { 8, ((size_t)1 << 61) + 16 },
    { SIZE_MAX, SIZE_MAX },
    { SIZE_MAX / 24 + 10, 24 },
    /* This one wraps around to more than either factor. */
    { 4 * GIB - 65534, 4 * GIB + 65536 },
};

static const struct route routes_for_overflow[] = {
    { CREATED(NULL_FB) },
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(LARGE_POOL, NULL_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
};

/* A product that does not fit in size_t gives NULL, and not a block of the wrapped size. */
CASE(product_overflows, .rule = RULE_CALLOC_OVERFLOW, .rows = { EACH(routes_for_overflow) },
     .routines = ZEROING_ROUTINES, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(routes_for_overflow));

    for (size_t i = 0; i < COUNT_OF(overflows); i++)
        EXPECT_REFUSED(request_by(allocator, elements(overflows[i].count, overflows[i].size)),
                       "the product does not fit in size_t");
}

static const struct factors aborting_overflows[] = {
    { ((size_t)1 << 63) + 1, 2 },
    { (size_t)1 << 32, (size_t)1 << 32 },
};

/* A product that does not fit in size_t is a failure, so abort_fb ends the program. */
CASE(overflow_aborts, .rule = RULE_CALLOC_OVERFLOW, .rows = { EACH(aborting_overflows) },
     .routines = ZEROING_ROUTINES, .settings = ONLY(SETTING_HBW))
{
    const struct factors factors = ROW(aborting_overflows);

    EXPECT_ABORT(request_by(create(ABORT_FB), elements(factors.count, factors.size)),
                 "the product does not fit in size_t, under abort_fb");
}

/* A product that does not fit in size_t goes to fb_data, as its abort_fb shows. */
CASE(overflow_is_passed_on, .rule = RULE_CALLOC_OVERFLOW, .rows = { EACH(aborting_overflows) },
     .routines = ZEROING_ROUTINES, .settings = ONLY(SETTING_HBW))
{
    const struct factors factors = ROW(aborting_overflows);

    EXPECT_ABORT(
        request_by(create(FALLS_TO(create(ABORT_FB))), elements(factors.count, factors.size)),
        "the product does not fit in size_t, and fb_data has abort_fb");
}

/* The alignment argument of omp_aligned_alloc and omp_aligned_calloc. */
#include "suites/conformance/common.h"

/* Enough blocks that they cannot all be aligned by chance. */
static void expect_aligned_requests(struct allocator *allocator, size_t argument, size_t expected,
                                    const char *why)
{
    const size_t count = expected <= 64 ? 16 : expected <= 4096 ? 6 : 2;
    const size_t unit = argument < 32 ? 32 : argument;

    for (size_t i = 0; i < count; i++) {
        const size_t multiple = 1 + i % 3;
        struct omp_request call = { case_routine(), argument, 1, unit * multiple };

        if (case_routine() == ROUTINE_ALIGNED_CALLOC)
            call = (struct omp_request){ case_routine(), argument, multiple, unit };
        EXPECT_ALIGNED(REQUIRE_SERVED(request_by(allocator, call)), expected, why);
    }
}

static void expect_argument_to_hold(struct allocator *allocator, size_t alignment)
{
    expect_aligned_requests(allocator, alignment, alignment, "that is the alignment argument");
}

/* Blocks have the alignment that was asked for, from 1 byte to 4 MiB. */
CASE(every_power_of_two, .rule = RULE_ALIGNED_ARGUMENT, .rows = { EACH(powers_of_two) },
     .routines = ONLY(ROUTINE_ALIGNED_ALLOC))
{
    expect_argument_to_hold(create(NULL_FB), ROW(powers_of_two));
    expect_argument_to_hold(DEFAULT_MEM, ROW(powers_of_two));
}

static const size_t huge_alignments[] = { 64 * MIB, GIB, 4 * GIB };

/* Blocks have the alignment that was asked for, even if that does not fit in 32 bits. */
CASE(up_to_4_gib, .rule = RULE_ALIGNED_ARGUMENT, .rows = { EACH(huge_alignments) },
     .routines = ONLY(ROUTINE_ALIGNED_ALLOC), .settings = ONLY(SETTING_NO_MEMKIND))
{
    REQUIRE_GIGABYTES();
    expect_argument_to_hold(DEFAULT_MEM, ROW(huge_alignments));
}

static const struct {
    struct route route;
    size_t alignment;
} direct_requests[] = {
    { { CREATED(NO_TRAIT) }, 32 },
    { { CREATED(LARGE_POOL, NULL_FB) }, 1024 },
    { { CREATED(NO_TRAIT) }, 16 * KIB },
};

/* The alignment argument holds whatever other traits the allocator has. */
CASE(under_every_trait, .rule = RULE_ALIGNED_ARGUMENT, .rows = { EACH(direct_requests) },
     .routines = ALIGNED_ROUTINES, .vary = VARY_ALL)
{
    expect_argument_to_hold(create_route(ROW(direct_requests).route),
                            ROW(direct_requests).alignment);
}

/* The alignment argument holds for every predefined allocator. */
CASE(when_predefined, .rule = RULE_ALIGNED_ARGUMENT, .rows = { EACH(predefined_allocators) },
     .routines = ALIGNED_ROUTINES, .settings = EVERY_SETTING)
{
    expect_argument_to_hold(case_predefined(ROW(predefined_allocators)), 1024);
}

static const size_t alignments[] = { 1, 8, 32, 256, 4096, 32 * KIB };

/* A block has the strictest of the alignment trait, the argument and malloc's alignment. */
CASE(strictest_wins, .rule = RULE_ALIGNED_MAX, .rows = { EACH(alignments), EACH(alignments) },
     .routines = ALIGNED_ROUTINES)
{
    const size_t trait = ROW(alignments), argument = SECOND_ROW(alignments);
    const size_t stricter = argument > trait ? argument : trait;
    struct allocator *allocator = create(ALIGNMENT(trait), NULL_FB);

    if (stricter < MALLOC_ALIGNMENT)
        REQUIRE_ALLOC_ALIGNMENT(allocator, MALLOC_ALIGNMENT);
    expect_aligned_requests(allocator, argument,
                            stricter > MALLOC_ALIGNMENT ? stricter : MALLOC_ALIGNMENT,
                            "that is the strictest of the argument, the trait and malloc's");
}

/* The alignment trait of the allocator that serves a request outranks a smaller argument. */
CASE(trait_wins_in_the_fallback, .rule = RULE_ALIGNED_MAX, .rows = { EACH(zero_or_two_hops) },
     .routines = ALIGNED_ROUTINES, .vary = VARY_ALL, .vary_one_in = 2)
{
    expect_aligned_requests(chain_to(create(ALIGNMENT(2048), NULL_FB), ROW(zero_or_two_hops)), 64,
                            2048, "the serving allocator's trait is stricter than the argument");
}

static const struct {
    struct route route;
    size_t alignment;
} passed_on_requests[] = {
    { { CREATED(TINY_POOL, DEFAULT_MEM_FB) }, 16 * KIB },
    { { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 }, 4096 },
    { { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 }, 16 * KIB },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 1 }, 4096 },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 2 }, 16 * KIB },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 5 }, 4096 },
};

/* The alignment argument still holds when a fallback serves the request. */
CASE(through_every_fallback, .rule = RULE_ALIGNED_THROUGH_FALLBACK,
     .rows = { EACH(passed_on_requests) }, .routines = ALIGNED_ROUTINES, .vary = VARY_ALL,
     .vary_one_in = 3)
{
    const size_t alignment = ROW(passed_on_requests).alignment;
    struct block *control = request_by(
        create(NULL_FB), (struct omp_request){ case_routine(), alignment, 1, alignment });

    if (control && !is_aligned(control, alignment))
        case_blocked(RULE_ALIGNED_ARGUMENT, "the argument does not hold even without a fallback");
    expect_argument_to_hold(create_route(ROW(passed_on_requests).route), alignment);
}

/* The alignment argument still holds when default memory stands in for high-bandwidth memory. */
CASE(through_a_dry_source, .rule = RULE_ALIGNED_THROUGH_FALLBACK,
     .rows = { EACH(high_bandwidth_routes) }, .routines = ALIGNED_ROUTINES,
     .settings = ONLY(SETTING_HBW))
{
    struct allocator *allocator = create_route(ROW(high_bandwidth_routes));

    fail_always("memkind/hbw*");
    expect_argument_to_hold(allocator, 4096);
    if (!case_fault_fired())
        case_skip("not injectable: high-bandwidth memory does not come from memkind");
}

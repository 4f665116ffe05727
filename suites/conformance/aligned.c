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

CASE(every_power_of_two, .rule = RULE_ALIGNED_ARGUMENT, .rows = { TIMES(23) },
     .routines = ONLY(ROUTINE_ALIGNED_ALLOC))
{
    expect_argument_to_hold(create(NULL_FB), (size_t)1 << row.number);
    expect_argument_to_hold(DEFAULT_MEM, (size_t)1 << row.number);
}

CASE(up_to_4_gib, .rule = RULE_ALIGNED_ARGUMENT, .routines = ONLY(ROUTINE_ALIGNED_ALLOC),
     .rows = { TIMES(3) }, .settings = ONLY(SETTING_NO_MEMKIND))
{
    static const size_t alignments[] = { 64 * MIB, GIB, 4 * GIB };

    if (case_under_valgrind())
        case_skip("blocks of gigabytes are too slow under Valgrind");
    expect_argument_to_hold(DEFAULT_MEM, alignments[row.number]);
}

CASE(under_every_trait, .rule = RULE_ALIGNED_ARGUMENT, .routines = ALIGNED_ROUTINES,
     .vary = VARY_ALL, .rows = { TIMES(3) })
{
    static const size_t alignments[] = { 32, 1024, 16 * KIB };

    expect_argument_to_hold(route(row.number % 2), alignments[row.number]);
}

CASE(when_predefined, .rule = RULE_ALIGNED_ARGUMENT, .routines = ALIGNED_ROUTINES,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING)
{
    expect_argument_to_hold(nth_predefined(row.number), 1024);
}

CASE(strictest_wins, .rule = RULE_ALIGNED_MAX, .routines = ALIGNED_ROUTINES,
     .rows = { TIMES(6 * 6) })
{
    static const size_t alignments[] = { 1, 8, 32, 256, 4096, 32 * KIB };
    const size_t argument = alignments[row.number % 6], trait = alignments[row.number / 6];
    const size_t stricter = argument > trait ? argument : trait;
    struct allocator *allocator = create(ALIGNMENT(trait), NULL_FB);

    if (stricter < MALLOC_ALIGNMENT)
        REQUIRE_ALLOC_ALIGNMENT(allocator, MALLOC_ALIGNMENT);
    expect_aligned_requests(allocator, argument,
                            stricter > MALLOC_ALIGNMENT ? stricter : MALLOC_ALIGNMENT,
                            "that is the strictest of the argument, the trait and malloc's");
}

CASE(trait_wins_in_the_fallback, .rule = RULE_ALIGNED_MAX, .routines = ALIGNED_ROUTINES,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    expect_aligned_requests(chain_to(create(ALIGNMENT(2048), NULL_FB), 2 * row.number), 64, 2048,
                            "the serving allocator's trait is stricter than the argument");
}

CASE(through_every_fallback, .rule = RULE_ALIGNED_THROUGH_FALLBACK, .routines = ALIGNED_ROUTINES,
     .vary = VARY_ALL, .rows = { TIMES(ROUTE_COUNT - 2) }, .vary_one_in = 3)
{
    const size_t alignment = row.number % 2 ? 4096 : 16 * KIB;
    struct block *control = request_by(
        create(NULL_FB), (struct omp_request){ case_routine(), alignment, 1, alignment });

    if (control && !is_aligned(control, alignment))
        case_skip("the argument does not hold even without a fallback: see aligned.argument");
    expect_argument_to_hold(route(2 + row.number), alignment);
}

CASE(through_a_dry_source, .rule = RULE_ALIGNED_THROUGH_FALLBACK, .routines = ALIGNED_ROUTINES,
     .settings = ONLY(SETTING_HBW), .rows = { TIMES(2) })
{
    struct allocator *allocator = row.number == 0 ? create_on(SPACE_HIGH_BW, DEFAULT_MEM_FB)
                                                  : case_predefined(ALLOCATOR_HIGH_BW);

    starve("memkind/hbw*");
    expect_argument_to_hold(allocator, 4096);
    if (!case_fault_fired())
        case_skip("not injectable: high-bandwidth memory does not come from memkind");
}

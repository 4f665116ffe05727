/* The alignment trait, and the alignment that every block has. */
#include "suites/conformance/common.h"

/* Enough blocks that they cannot all be aligned by chance. */
static void expect_all_aligned(struct allocator *allocator, size_t alignment, const char *why)
{
    static const size_t sizes[] = { 32, 100, 33, 1000, 4097, 255, 64, 9001 };
    const size_t count = alignment <= 64 ? 24 : alignment <= 4096 ? 8 : 3;

    for (size_t i = 0; i < count; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, sizes[i % COUNT_OF(sizes)])), alignment,
                       why);
}

CASE(every_power_of_two, .rule = RULE_ALIGNMENT_TRAIT, .routines = EVERY_ROUTINE,
     .rows = { TIMES(23) })
{
    const size_t alignment = (size_t)1 << row.number;
    struct allocator *allocator = create(ALIGNMENT(alignment), NULL_FB);

    if (alignment > 64 * KIB && ONLY(case_routine()) & ZEROING_ROUTINES && row.number != 17)
        return; /* Some subjects clear the padding too. */
    expect_all_aligned(allocator, alignment, "that is the allocator's alignment trait");
    for (size_t size = 1; size < 32 && alignment <= 4096; size += 6)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, size)), alignment,
                       "the trait holds for the smallest blocks too");
}

CASE(up_to_4_gib, .rule = RULE_ALIGNMENT_TRAIT, .rows = { TIMES(3) },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    static const size_t alignments[] = { 32 * MIB, GIB, 4 * GIB };

    if (case_under_valgrind())
        case_skip("blocks of gigabytes are too slow under Valgrind");
    expect_all_aligned(create(ALIGNMENT(alignments[row.number]), NULL_FB), alignments[row.number],
                       "that is the allocator's alignment trait");
}

CASE(under_other_traits, .rule = RULE_ALIGNMENT_TRAIT, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(4) }, .vary_one_in = 3)
{
    static const size_t alignments[] = { 32, 512, 4096, 32 * KIB };
    const struct omp_traits pools = TRAITS(NO_TRAIT, POOL(4 * MIB));

    expect_all_aligned(create(ALIGNMENT(alignments[row.number]), NULL_FB, pools.at[row.number % 2]),
                       alignments[row.number], "that is the allocator's alignment trait");
}

CASE(under_every_pair_of_traits, .rule = RULE_ALIGNMENT_TRAIT, .rows = { TIMES(COMBINATION_COUNT) })
{
    struct allocator *allocator = create_combination(row.number, ALIGNMENT(1024), NULL_FB);

    for (int i = 0; i < 2; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, 100)), 1024,
                       "that is its alignment trait");
}

CASE(of_large_blocks, .rule = RULE_ALIGNMENT_TRAIT, .rows = { TIMES(3) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_REALLOC))
{
    static const size_t sizes[] = { 200 * KIB + 1, 3 * MIB, 4 * GIB + 64 };
    struct allocator *allocator = create(ALIGNMENT(64 * KIB), NULL_FB);

    if (sizes[row.number] > GIB && case_under_valgrind())
        return;
    for (int i = 0; i < 2; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, sizes[row.number])), 64 * KIB,
                       "that is the allocator's alignment trait");
}

CASE(with_a_fallback_behind, .rule = RULE_ALIGNMENT_TRAIT, .routines = EVERY_ROUTINE,
     .rows = { TIMES(3) })
{
    const struct omp_traits fallbacks[] = { TRAITS(DEFAULT_MEM_FB), TRAITS(ABORT_FB),
                                            TRAITS(FALLS_TO(create(ALIGNMENT(16)))) };

    expect_all_aligned(create(ALIGNMENT(2048), NULL_FB), 1, "every address is");
    expect_all_aligned(
        create(ALIGNMENT(2048), fallbacks[row.number].at[0], fallbacks[row.number].at[1]), 2048,
        "a twin with null_fb serves these itself");
}

CASE(of_the_serving_fallback, .rule = RULE_ALIGNMENT_OF_FALLBACK, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(4) }, .vary_one_in = 3)
{
    static const unsigned hops[] = { 1, 2, 3, 6 };
    const size_t alignment = row.number == 1 ? 32 * KIB : 4096;
    struct allocator *last = create(ALIGNMENT(alignment), NULL_FB);
    struct block *control = REQUIRE_SERVED(request(last, 100));

    if (!is_aligned(control, alignment))
        case_skip("the trait does not hold even for direct requests: see alignment.trait");
    expect_all_aligned(chain_to(last, hops[row.number]), alignment,
                       "that is the trait of the allocator that serves it");
    expect_all_aligned(create(TINY_POOL, ALIGNMENT(32), FALLS_TO(last)), alignment,
                       "that is the trait of the allocator that serves it");
}

CASE(of_the_first_allocator, .rule = RULE_ALIGNMENT_THROUGH_FALLBACK, .rows = { TIMES(2) })
{
    struct allocator *allocator =
        row.number == 0 ? create(TINY_POOL, ALIGNMENT(4096), DEFAULT_MEM_FB)
                        : create(TINY_POOL, ALIGNMENT(4096), FALLS_TO(create(NULL_FB)));
    bool kept = true;

    for (size_t size = 100; size < 900; size += 100)
        kept &= is_aligned(REQUIRE_SERVED(request(allocator, size)), 4096);
    case_note("%s: %s", row.number == 0 ? "default_mem_fb" : "allocator_fb",
              kept ? "kept" : "dropped");
}

static void expect_malloc_alignment(struct block *block)
{
    EXPECT_ALIGNED(block, MALLOC_ALIGNMENT, "malloc has to align that strictly");
}

CASE(as_malloc_by_every_route, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 5)
{
    survey(route(row.number), expect_malloc_alignment);
}

CASE(as_malloc_when_predefined, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING)
{
    survey(nth_predefined(row.number), expect_malloc_alignment);
}

CASE(as_malloc_despite_a_small_trait, .rule = RULE_ALLOC_MALLOC_ALIGNMENT,
     .routines = EVERY_ROUTINE, .rows = { TIMES(5) })
{
    survey(create(ALIGNMENT((size_t)1 << row.number)), expect_malloc_alignment);
    survey(create(ALIGNMENT((size_t)1 << row.number), TINY_POOL), expect_malloc_alignment);
}

CASE(as_malloc_at_every_size, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, .rows = { TIMES(16) })
{
    for (size_t size = 32 + 16 * row.number; size < 48 + 16 * row.number; size++)
        expect_malloc_alignment(REQUIRE_SERVED(request(DEFAULT_MEM, size)));
    expect_malloc_alignment(REQUIRE_SERVED(request(DEFAULT_MEM, ((size_t)256 << row.number) + 8)));
}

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

/* Blocks of any size have the allocator's alignment trait, from 1 byte to 4 MiB. */
CASE(every_power_of_two, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(powers_of_two) },
     .routines = EVERY_ROUTINE)
{
    const size_t alignment = ROW(powers_of_two);
    struct allocator *allocator = create(ALIGNMENT(alignment), NULL_FB);

    if (alignment > 128 * KIB && routine_zeroes(case_routine()))
        return; /* Some subjects clear the padding too. */
    expect_all_aligned(allocator, alignment, "that is the allocator's alignment trait");
    for (size_t size = 1; size < 32 && alignment <= 4096; size += 6)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, size)), alignment,
                       "the trait holds for the smallest blocks too");
}

static const size_t huge_alignments[] = { 32 * MIB, GIB, 4 * GIB };

/* The alignment trait holds even if it does not fit in 32 bits. */
CASE(up_to_4_gib, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(huge_alignments) },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    REQUIRE_GIGABYTES();
    expect_all_aligned(create(ALIGNMENT(ROW(huge_alignments)), NULL_FB), ROW(huge_alignments),
                       "that is the allocator's alignment trait");
}

static const struct {
    size_t alignment;
    struct omp_trait pool;
} alignments_and_pools[] = {
    { 32, NO_TRAIT },
    { 512, LARGE_POOL },
    { 4096, NO_TRAIT },
    { 32 * KIB, LARGE_POOL },
};

/* The alignment trait holds whatever other traits the allocator has. */
CASE(under_other_traits, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(alignments_and_pools) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 3)
{
    const size_t alignment = ROW(alignments_and_pools).alignment;

    expect_all_aligned(create(ALIGNMENT(alignment), NULL_FB, ROW(alignments_and_pools).pool),
                       alignment, "that is the allocator's alignment trait");
}

/* The alignment trait holds on every space, beside every pair of other traits. */
CASE(under_every_pair_of_traits, .rule = RULE_ALIGNMENT_TRAIT,
     .rows = { EACH_PAIR(secondary_traits), EACH(memory_spaces) })
{
    struct allocator *allocator =
        create_with_pair(ROW(memory_spaces), ROW(secondary_traits), SECOND_ROW(secondary_traits),
                         ALIGNMENT(1024), NULL_FB);

    for (int i = 0; i < 2; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, 100)), 1024,
                       "that is its alignment trait");
}

static const size_t large_sizes[] = { 200 * KIB + 1, 3 * MIB, 4 * GIB + 64 };

/* The alignment trait holds for blocks so large that they are likely to be mapped on their own. */
CASE(of_large_blocks, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(large_sizes) },
     .routines = ONLY(ROUTINE_ALLOC) | ONLY(ROUTINE_ALIGNED_ALLOC) | ONLY(ROUTINE_REALLOC))
{
    struct allocator *allocator = create(ALIGNMENT(64 * KIB), NULL_FB);

    if (ROW(large_sizes) > GIB && case_under_valgrind())
        return;
    for (int i = 0; i < 2; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(allocator, ROW(large_sizes))), 64 * KIB,
                       "that is the allocator's alignment trait");
}

static const size_t reused_alignments[] = { 256, 8 * KIB, 32 * KIB, 256 * KIB, 2 * MIB };

/* The alignment trait holds in memory that blocks of the same size without it have just left. */
CASE(in_reused_memory, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(reused_alignments) })
{
    const size_t alignment = ROW(reused_alignments), size = 9 * alignment + 100;
    struct allocator *strict = create(ALIGNMENT(alignment), NULL_FB);

    for (int i = 0; i < 4; i++)
        request(DEFAULT_MEM, size);
    release_all();
    for (int i = 0; i < 4; i++)
        EXPECT_ALIGNED(REQUIRE_SERVED(request(strict, size)), alignment,
                       "that is the allocator's alignment trait");
}

static const enum constant fallbacks[] = { VALUE_DEFAULT_MEM_FB, VALUE_ABORT_FB,
                                           VALUE_ALLOCATOR_FB };

/* The alignment trait holds for what an allocator serves itself, whichever fallback it has. */
CASE(with_a_fallback_behind, .rule = RULE_ALIGNMENT_TRAIT, .rows = { EACH(fallbacks) },
     .routines = EVERY_ROUTINE)
{
    struct allocator *looser = create(ALIGNMENT(16));
    struct omp_traits traits = TRAITS(ALIGNMENT(2048), NAMED(KEY_FALLBACK, ROW(fallbacks)));

    if (ROW(fallbacks) == VALUE_ALLOCATOR_FB)
        traits_add(&traits, (struct omp_trait)FB_DATA(looser));
    expect_all_aligned(create(ALIGNMENT(2048), NULL_FB), 1, "every address is");
    expect_all_aligned(create_from(traits), 2048,
                       "the same allocator with null_fb serves these itself");
}

static const struct {
    unsigned hops;
    size_t alignment;
} chains[] = { { 1, 4096 }, { 2, 32 * KIB }, { 3, 4096 }, { 6, 4096 } };

/* A block has the alignment trait of the allocator that serves it, at the end of any chain. */
CASE(of_the_serving_fallback, .rule = RULE_ALIGNMENT_OF_FALLBACK, .rows = { EACH(chains) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 3)
{
    const size_t alignment = ROW(chains).alignment;
    struct allocator *last = create(ALIGNMENT(alignment), NULL_FB);
    struct block *control = REQUIRE_SERVED(request(last, 100));

    if (!is_aligned(control, alignment))
        case_blocked(RULE_ALIGNMENT_TRAIT, "the trait does not hold even for direct requests");
    expect_all_aligned(chain_to(last, ROW(chains).hops), alignment,
                       "that is the trait of the allocator that serves it");
    expect_all_aligned(create(TINY_POOL, ALIGNMENT(32), FALLS_TO(last)), alignment,
                       "that is the trait of the allocator that serves it");
}

static const bool through_fb_data[] = { false, true };

/* Records whether an allocator's alignment trait also binds the fallback that serves for it. */
CASE(of_the_first_allocator, .rule = RULE_ALIGNMENT_THROUGH_FALLBACK,
     .rows = { EACH(through_fb_data) })
{
    struct allocator *allocator =
        ROW(through_fb_data) ? create(TINY_POOL, ALIGNMENT(4096), FALLS_TO(create(NULL_FB)))
                             : create(TINY_POOL, ALIGNMENT(4096), DEFAULT_MEM_FB);
    bool kept = true;

    for (size_t size = 100; size < 900; size += 100)
        kept &= is_aligned(REQUIRE_SERVED(request(allocator, size)), 4096);
    case_note("%s: %s", ROW(through_fb_data) ? "allocator_fb" : "default_mem_fb",
              kept ? "kept" : "dropped");
}

static void expect_malloc_alignment(struct block *block)
{
    EXPECT_ALIGNED(block, MALLOC_ALIGNMENT, "malloc has to align that strictly");
}

/* Blocks are aligned at least as malloc's are, whichever allocator ends up serving them. */
CASE(as_malloc_by_every_route, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, .rows = { EACH(routes) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL, .vary_one_in = 5)
{
    request_mixed_sizes(create_route(ROW(routes)), expect_malloc_alignment);
}

/* Every predefined allocator aligns its blocks at least as malloc does. */
CASE(as_malloc_when_predefined, .rule = RULE_ALLOC_MALLOC_ALIGNMENT,
     .rows = { EACH(predefined_allocators) }, .routines = EVERY_ROUTINE, .settings = EVERY_SETTING)
{
    request_mixed_sizes(case_predefined(ROW(predefined_allocators)), expect_malloc_alignment);
}

static const size_t small_alignments[] = { 1, 2, 4, 8, 16 };

/* A small alignment trait does not make blocks less aligned than malloc's. */
CASE(as_malloc_despite_a_small_trait, .rule = RULE_ALLOC_MALLOC_ALIGNMENT,
     .rows = { EACH(small_alignments) }, .routines = EVERY_ROUTINE)
{
    request_mixed_sizes(create(ALIGNMENT(ROW(small_alignments))), expect_malloc_alignment);
    request_mixed_sizes(create(ALIGNMENT(ROW(small_alignments)), TINY_POOL),
                        expect_malloc_alignment);
}

/* The first of sixteen small sizes, and a large size. */
static const struct {
    size_t first, large;
} size_ranges[] = {
    { 32, 256 },       { 48, 512 },        { 64, 1024 },       { 80, 2048 },
    { 96, 4096 },      { 112, 8 * KIB },   { 128, 16 * KIB },  { 144, 32 * KIB },
    { 160, 64 * KIB }, { 176, 128 * KIB }, { 192, 256 * KIB }, { 208, 512 * KIB },
    { 224, MIB },      { 240, 2 * MIB },   { 256, 4 * MIB },   { 272, 8 * MIB },
};

/* Blocks of every size from 32 to 287 bytes, and some large ones, are aligned as by malloc. */
CASE(as_malloc_at_every_size, .rule = RULE_ALLOC_MALLOC_ALIGNMENT, .rows = { EACH(size_ranges) })
{
    for (size_t size = ROW(size_ranges).first; size < ROW(size_ranges).first + 16; size++)
        expect_malloc_alignment(REQUIRE_SERVED(request(DEFAULT_MEM, size)));
    expect_malloc_alignment(REQUIRE_SERVED(request(DEFAULT_MEM, ROW(size_ranges).large + 8)));
}

/* The fallback trait, when it is the system that refuses. */
#include "suites/conformance/common.h"

CASE(impossible_size, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL & ~VARY_HISTORY, .rows = { TIMES(3) }, .vary_one_in = 2)
{
    struct allocator *allocator = row.number == 0   ? create(NULL_FB)
                                  : row.number == 1 ? create(POOL(4 * IMPOSSIBLE), NULL_FB)
                                                    : create(FALLS_TO(create(NULL_FB)));

    EXPECT_REFUSES(allocator, IMPOSSIBLE, "no machine has that much");
}

static void require_failure_at_impossible_size(void)
{
    if (serves(create(NULL_FB), IMPOSSIBLE))
        case_skip("a null_fb twin does not fail");
}

CASE(impossible_size_aborts, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(2) })
{
    require_failure_at_impossible_size();
    EXPECT_ABORT(
        request(row.number == 0 ? create(ABORT_FB) : create(POOL(4 * IMPOSSIBLE), ABORT_FB),
                IMPOSSIBLE),
        "the system refuses, under abort_fb");
}

CASE(impossible_size_is_passed_on, .rule = RULE_FALLBACK_SYSTEM_FAILURE)
{
    require_failure_at_impossible_size();
    EXPECT_ABORT(request(create(FALLS_TO(create(TINY_POOL, ABORT_FB))), IMPOSSIBLE),
                 "the system refuses, and fb_data then fails under abort_fb");
}

CASE(no_memory_at_all, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .vary_one_in = 5, .rows = { TIMES(3) }, .also_expects = WATCH_GROWTH)
{
    struct allocator *twin = create(NULL_FB);
    struct allocator *allocator = row.number == 0   ? twin
                                  : row.number == 1 ? create(DEFAULT_MEM_FB)
                                                    : create(FALLS_TO(twin));
    struct block *earlier = REQUIRE_SERVED(request(allocator, MODEST));

    fill(earlier);
    starve("memory");
    /* Memory that the subject already had is a right answer too. */
    fill_ends(request(allocator, 8 * KIB));
    if (!case_fault_fired()) {
        starve("memory");
        fill_ends(request(allocator, 1088 * KIB));
        if (!case_fault_fired())
            case_skip("not injectable: the requests never reached a back end");
    }
    EXPECT_INTACT(earlier, "a failure does not touch other blocks");
    EXPECT_SURVIVAL();
}

/* A subject that serves from what it kept may still need memory for its own records. */
CASE(no_memory_but_what_was_freed, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .vary = VARY_SOURCE, .vary_one_in = 2, .also_expects = WATCH_BLOCKS)
{
    struct allocator *allocator = create(NULL_FB);

    REQUIRE_SERVES(allocator, 16 * KIB);
    starve("memory");
    fill_ends(request(allocator, 8 * KIB));
    if (!case_fault_fired())
        case_skip("not injectable: the request never reached a back end");
    EXPECT_SURVIVAL();
}

CASE(no_memory_aborts, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .vary = VARY_SOURCE, .vary_one_in = 4,
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_HBW))
{
    const size_t size = starvable_size(create(NULL_FB), "memory");
    struct allocator *allocator = create(ABORT_FB);

    starve("memory");
    EXPECT_ABORT(request(allocator, size), "a null_fb twin fails, and this has abort_fb");
}

/* The way out may itself ask for memory, for a message, and any one such request may fail. */
CASE(abort_needs_no_memory, .rule = RULE_FALLBACK_ABORT, .rows = { TIMES(8) }, .seconds = 2,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    REQUIRE_WORKING_POOLS();

    struct allocator *allocator = create(TINY_POOL, ABORT_FB);

    case_fail_at("memory", FAULT_AT_CALL, row.number + 1);
    EXPECT_ABORT(request(allocator, MODEST), "the pool is too small, and this has abort_fb");
}

CASE(no_memory_is_passed_on, .rule = RULE_FALLBACK_SYSTEM_FAILURE)
{
    const size_t size = starvable_size(create(NULL_FB), "memory");
    struct allocator *allocator = create(FALLS_TO(create(TINY_POOL, ABORT_FB)));

    starve("memory");
    EXPECT_ABORT(request(allocator, size), "a null_fb twin fails, and fb_data has abort_fb");
}

/* Returns a size that the trial's kind of allocator cannot serve while `other` still can. */
static size_t size_that_only_it_lacks(const char *pattern, struct allocator *other)
{
    const size_t size = starvable_size(create(NULL_FB), pattern);

    starve(pattern);
    const bool other_serves = serves(other, size);

    if (case_fault_fired() || !other_serves)
        case_skip("not injectable: default memory depends on %s too", pattern);
    return size;
}

CASE(one_source_dry, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .vary = VARY_SOURCE | VARY_TRAITS, .rows = { TIMES(SOURCE_COUNT) },
     .also_expects = WATCH_GROWTH | WATCH_RELEASE,
     .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_HBW))
{
    struct allocator *plain = create_on(SPACE_DEFAULT, NULL_FB);
    const size_t size = size_that_only_it_lacks(source_pattern(row.number), plain);
    struct allocator *allocators[] = { create(DEFAULT_MEM_FB), create(POOL(MIB)),
                                       create(FALLS_TO(plain)),
                                       create(POOL(MIB), FALLS_TO(plain)) };

    starve(source_pattern(row.number));
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        EXPECT_SERVES(allocators[i], size,
                      "its fallback has memory, though its own source has none");
}

CASE(predefined_source_dry, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .rows = { TIMES((PREDEFINED_COUNT - 1) * SOURCE_COUNT) }, .settings = ONLY(SETTING_HBW))
{
    struct allocator *allocator = nth_predefined(1 + row.number % (PREDEFINED_COUNT - 1));
    const char *pattern = source_pattern(row.number / (PREDEFINED_COUNT - 1));

    REQUIRE_SERVES(allocator, 8 * KIB);
    starve(pattern);
    const bool default_serves = serves(DEFAULT_MEM, 8 * KIB);

    if (case_fault_fired() || !default_serves)
        case_skip("not injectable: default memory depends on %s too", pattern);
    starve(pattern);
    struct block *block = request(allocator, 8 * KIB);

    if (!case_fault_fired())
        case_skip("not injectable: no predefined allocator has a source of its own");
    fill_ends(EXPECT_SERVED(block, "it has default_mem_fb, and default memory has room"));
}

CASE(recovers_with_the_system, .rule = RULE_FALLBACK_NOT_STICKY, .routines = EVERY_ROUTINE,
     .vary = VARY_SOURCE, .rows = { TIMES(2) }, .vary_one_in = 2)
{
    REQUIRE_SURVIVABLE_STARVATION();
    struct allocator *allocator = create(NULL_FB);
    const size_t size = row.number == 0 ? 8 * KIB : starvable_size(allocator, "memory");

    REQUIRE_SERVES(create_twin(allocator), 8 * KIB);
    if (row.number == 1)
        starve("memory");
    if (request(allocator, row.number == 0 ? IMPOSSIBLE : size))
        case_skip("not injectable: the request did not fail");
    case_fault_fired();
    EXPECT_SERVES(allocator, 8 * KIB, "the system has memory again");
}

CASE(predefined_recover, .rule = RULE_FALLBACK_NOT_STICKY, .rows = { TIMES(PREDEFINED_COUNT) })
{
    REQUIRE_SERVES(nth_predefined(row.number), MODEST);
    if (request(nth_predefined(row.number), IMPOSSIBLE))
        case_skip("a request for 2^60 bytes did not fail");
    EXPECT_SERVES(nth_predefined(row.number), MODEST, "it did before the failure");
}

CASE(predefined_without_memory, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT) })
{
    const size_t size = starvable_size(create(NULL_FB), "memory");

    release(request(nth_predefined(row.number), 64));
    starve("memory");
    struct block *block = request(nth_predefined(row.number), size);
    if (!case_fault_fired())
        case_skip("not injectable: the request never reached a back end");
    fill_ends(block);
    EXPECT_SURVIVAL();
}

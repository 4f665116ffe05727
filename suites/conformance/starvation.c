/* The fallback trait, when it is the system that refuses. */
#include "suites/conformance/common.h"

static const struct {
    struct route route;
    bool is_fb_data; /* Of the allocator that is asked, which has no pool. */
} refusing_allocators[] = {
    { { CREATED(NULL_FB) }, .is_fb_data = false },
    { { CREATED(POOL(4 * IMPOSSIBLE), NULL_FB) }, .is_fb_data = false },
    { { CREATED(NULL_FB) }, .is_fb_data = true },
};

/* A request that is too large for the system gives NULL under null_fb. */
CASE(impossible_size, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .rows = { EACH(refusing_allocators) },
     .routines = EVERY_ROUTINE, .vary = VARY_ALL & ~VARY_HISTORY, .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(refusing_allocators).route);

    if (ROW(refusing_allocators).is_fb_data)
        allocator = create(FALLS_TO(allocator));
    EXPECT_REFUSES(allocator, IMPOSSIBLE, "no machine has that much");
}

static void require_failure_at_impossible_size(void)
{
    if (serves(create(NULL_FB), IMPOSSIBLE))
        case_skip("the request does not fail under null_fb");
}

static const struct route aborting_routes[] = {
    { CREATED(ABORT_FB) },
    { CREATED(POOL(4 * IMPOSSIBLE), ABORT_FB) },
};

/* A request that is too large for the system ends the program under abort_fb. */
CASE(impossible_size_aborts, .rule = RULE_FALLBACK_SYSTEM_FAILURE,
     .rows = { EACH(aborting_routes) }, .routines = EVERY_ROUTINE)
{
    require_failure_at_impossible_size();
    EXPECT_ABORT(request(create_route(ROW(aborting_routes)), IMPOSSIBLE),
                 "the system refuses, under abort_fb");
}

/* A request that is too large for the system goes to fb_data, as its abort_fb shows. */
CASE(impossible_size_is_passed_on, .rule = RULE_FALLBACK_SYSTEM_FAILURE)
{
    require_failure_at_impossible_size();
    EXPECT_ABORT(request(create(FALLS_TO(create(TINY_POOL, ABORT_FB))), IMPOSSIBLE),
                 "the system refuses, and fb_data then fails under abort_fb");
}

static const enum constant fallbacks[] = { VALUE_NULL_FB, VALUE_DEFAULT_MEM_FB,
                                           VALUE_ALLOCATOR_FB };

/* When every back end fails, a request still returns, harms no block and leaks nothing. */
CASE(no_memory_at_all, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .rows = { EACH(fallbacks) },
     .routines = EVERY_ROUTINE, .also_expects = NO_LEAK, .vary = VARY_ALL, .vary_one_in = 5)
{
    struct allocator *twin = create(NULL_FB);
    struct allocator *allocator = ROW(fallbacks) == VALUE_NULL_FB          ? twin
                                  : ROW(fallbacks) == VALUE_DEFAULT_MEM_FB ? create(DEFAULT_MEM_FB)
                                                                           : create(FALLS_TO(twin));
    struct block *earlier = REQUIRE_SERVED(request(allocator, MODEST));

    fill(earlier);
    fail_always("memory");
    /* Memory that the subject already had is a right answer too. */
    fill_ends(request(allocator, 8 * KIB));
    if (!case_fault_fired()) {
        fail_always("memory");
        fill_ends(request(allocator, 1088 * KIB));
        if (!case_fault_fired())
            case_skip("not injectable: the requests never reached a back end");
    }
    EXPECT_INTACT(earlier, "a failure does not touch other blocks");
    EXPECT_SURVIVAL();
}

/*
 * When every back end fails just after a larger block was freed, a request still returns. A subject
 * that serves from what it kept may still need memory for its own records.
 */
CASE(no_memory_but_what_was_freed, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .also_expects = NO_HEAP_ERROR, .vary = VARY_SOURCE, .vary_one_in = 2)
{
    struct allocator *allocator = create(NULL_FB);

    REQUIRE_SERVES(allocator, 16 * KIB);
    fail_always("memory");
    fill_ends(request(allocator, 8 * KIB));
    if (!case_fault_fired())
        case_skip("not injectable: the request never reached a back end");
    EXPECT_SURVIVAL();
}

/* When every back end fails, abort_fb ends the program. */
CASE(no_memory_aborts, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_HBW), .vary = VARY_SOURCE,
     .vary_one_in = 4)
{
    const size_t size = size_refused_under_fault(create(NULL_FB), "memory");
    struct allocator *allocator = create(ABORT_FB);

    fail_always("memory");
    EXPECT_ABORT(request(allocator, size),
                 "the request fails under null_fb, and this allocator has abort_fb");
}

static const unsigned failing_calls[] = { 1, 2, 3, 4, 5, 6, 7, 8 };

/*
 * abort_fb ends the program, and does not hang, if memory runs out meanwhile. Ending it may itself
 * ask for memory, for a message, and any one such request may fail.
 */
CASE(abort_needs_no_memory, .rule = RULE_FALLBACK_ABORT, .rows = { EACH(failing_calls) },
     .settings = ONLY(SETTING_NO_MEMKIND), .seconds = 2)
{
    REQUIRE_WORKING_POOLS();

    struct allocator *allocator = create(TINY_POOL, ABORT_FB);

    fail_at("memory", ROW(failing_calls));
    EXPECT_ABORT(request(allocator, MODEST), "the pool is too small, and this has abort_fb");
}

/* When every back end fails, the request goes to fb_data, whose abort_fb shows that it arrived. */
CASE(no_memory_is_passed_on, .rule = RULE_FALLBACK_SYSTEM_FAILURE)
{
    const size_t size = size_refused_under_fault(create(NULL_FB), "memory");
    struct allocator *allocator = create(FALLS_TO(create(TINY_POOL, ABORT_FB)));

    fail_always("memory");
    EXPECT_ABORT(request(allocator, size),
                 "the request fails under null_fb, and fb_data has abort_fb");
}

static void require_other_source(const char *pattern, struct allocator *other, size_t size)
{
    fail_always(pattern);
    const bool other_serves = serves(other, size);

    if (case_fault_fired() || !other_serves)
        case_skip("not injectable: default memory depends on %s too", pattern);
}

/* A subject may empty its caches when a source fails, and then need it for default memory. */
static void require_lasting_other_source(const char *pattern, struct allocator *failing,
                                         size_t size)
{
    const unsigned mark = case_begin_unlogged();

    require_other_source(pattern, DEFAULT_MEM, size);
    fail_always(pattern);
    serves(failing, size);
    case_fault_fired();
    require_other_source(pattern, DEFAULT_MEM, size);
    case_end_unlogged(mark);
}

/* When only an allocator's own source of memory fails, its fallback serves the request. */
CASE(one_source_dry, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .rows = { EACH(memory_sources) },
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_HBW),
     .also_expects = NO_LEAK | NO_BAD_RELEASE, .vary = VARY_SOURCE | VARY_TRAITS)
{
    struct allocator *plain = create_on(SPACE_DEFAULT, NULL_FB);
    const size_t size = size_refused_under_fault(create(NULL_FB), ROW(memory_sources));
    const size_t alignment = case_alignment_of(create(NULL_FB));

    require_other_source(ROW(memory_sources), plain, size);
    require_lasting_other_source(ROW(memory_sources), create(DEFAULT_MEM_FB), size);
    /* A fallback may keep the alignment trait, and then need another source. */
    if (alignment > 1)
        require_other_source(ROW(memory_sources),
                             create_on(SPACE_DEFAULT, NULL_FB, ALIGNMENT(alignment)), size);

    struct allocator *allocators[] = { create(DEFAULT_MEM_FB), create(POOL(MIB)),
                                       create(FALLS_TO(plain)),
                                       create(POOL(MIB), FALLS_TO(plain)) };

    fail_always(ROW(memory_sources));
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        EXPECT_SERVES(allocators[i], size,
                      "its fallback has memory, though its own source has none");
}

static const enum constant other_predefined[] = {
    ALLOCATOR_LARGE_CAP, ALLOCATOR_CONST, ALLOCATOR_HIGH_BW, ALLOCATOR_LOW_LAT,
    ALLOCATOR_CGROUP,    ALLOCATOR_PTEAM, ALLOCATOR_THREAD,
};

/* When only a predefined allocator's own source fails, default memory serves the request. */
CASE(predefined_source_dry, .rule = RULE_FALLBACK_SYSTEM_FAILURE,
     .rows = { EACH(memory_sources), EACH(other_predefined) }, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW))
{
    struct allocator *allocator = case_predefined(ROW(other_predefined));
    const char *pattern = ROW(memory_sources);

    REQUIRE_SERVES(allocator, 8 * KIB);
    require_lasting_other_source(pattern, allocator, 8 * KIB);
    fail_always(pattern);
    struct block *block = request(allocator, 8 * KIB);

    if (!case_fault_fired())
        case_skip("not injectable: no predefined allocator has a source of its own");
    fill_ends(EXPECT_SERVED(block, "it has default_mem_fb, and default memory has room"));
}

/* Whether the first request fails by an injected fault, or by its size. */
static const bool fails_by_fault[] = { false, true };

/* After the system has refused one request, an allocator serves the next. */
CASE(recovers_with_the_system, .rule = RULE_FALLBACK_NOT_STICKY, .rows = { EACH(fails_by_fault) },
     .routines = EVERY_ROUTINE, .vary = VARY_SOURCE, .vary_one_in = 2)
{
    REQUIRE_SURVIVABLE_FAULTS();
    struct allocator *allocator = create(NULL_FB);
    const size_t size =
        ROW(fails_by_fault) ? size_refused_under_fault(allocator, "memory") : IMPOSSIBLE;

    REQUIRE_SERVES(create_twin(allocator), 8 * KIB);
    if (ROW(fails_by_fault))
        fail_always("memory");
    if (request(allocator, size))
        case_skip("not injectable: the request did not fail");
    case_fault_fired();
    EXPECT_SERVES(allocator, 8 * KIB, "the system has memory again");
}

/* Each may come from a layer of its own, with its own way to ask the system. */
static const size_t layer_sizes[] = { 200, 12 * KIB, 200 * KIB, MIB, 9 * MIB };

/* Under the first, a subject may give up at its own records, before it comes to map anything. */
static const char *const shortages[] = { "memory", "mmap" };

/* A request that the system refused once the caches were used up is served when it has memory. */
CASE(every_layer_recovers, .rule = RULE_FALLBACK_NOT_STICKY,
     .rows = { EACH(shortages), EACH(layer_sizes) }, .settings = ONLY(SETTING_NO_MEMKIND))
{
    const size_t size = ROW(layer_sizes);
    const size_t most = case_under_valgrind() ? 20 : size < MIB ? 700 : 64 * MIB / size;
    bool refused = false, fired = false, last_fired = false;
    size_t asked = 0;

    REQUIRE_SERVES(DEFAULT_MEM, size);
    for (; asked < most && !refused; asked++) {
        fail_always(ROW(shortages));
        refused = !request(DEFAULT_MEM, size);
        last_fired = case_fault_fired();
        fired |= last_fired;
    }
    if (!fired || !refused)
        case_skip("not injectable: no request fails when memory does");
    if (!last_fired && asked * size > 2 * MIB)
        case_skip("the refusal met no fault, and may be the limit of default memory");
    EXPECT_SERVED(request(DEFAULT_MEM, size), "the system has memory again");
}

/* After the system has refused one request, a predefined allocator serves the next. */
CASE(predefined_recover, .rule = RULE_FALLBACK_NOT_STICKY, .rows = { EACH(predefined_allocators) })
{
    struct allocator *allocator = case_predefined(ROW(predefined_allocators));

    REQUIRE_SERVES(allocator, MODEST);
    if (request(allocator, IMPOSSIBLE))
        case_skip("a request for 2^60 bytes did not fail");
    EXPECT_SERVES(allocator, MODEST, "it did before the failure");
}

/* When every back end fails, a request to a predefined allocator still returns. */
CASE(predefined_without_memory, .rule = RULE_FALLBACK_SYSTEM_FAILURE,
     .rows = { EACH(predefined_allocators) }, .routines = EVERY_ROUTINE)
{
    const size_t size = size_refused_under_fault(create(NULL_FB), "memory");
    struct allocator *allocator = case_predefined(ROW(predefined_allocators));

    release(request(allocator, 64));
    fail_always("memory");
    struct block *block = request(allocator, size);
    if (!case_fault_fired())
        case_skip("not injectable: the request never reached a back end");
    fill_ends(block);
    EXPECT_SURVIVAL();
}

static const unsigned later_mappings[] = { 2, 3 };

/* A first request may map the subject's own tables after its block, and returns if that fails. */
CASE(no_memory_for_the_first_tables, .rule = RULE_THREAD_FIRST_REQUEST,
     .rows = { EACH(later_mappings) }, .settings = ONLY(SETTING_NO_MEMKIND), .starts_cold = true)
{
    fail_at("mmap", ROW(later_mappings));
    fill(request(DEFAULT_MEM, MODEST));
    if (!case_fault_fired())
        case_skip("not injectable: the request does not map memory that often");
    EXPECT_SURVIVAL();
}

static const size_t refill_sizes[] = { 200, 4 * KIB, 16 * KIB };

/* When every back end fails while a cache of blocks runs out, the requests still return. */
CASE(no_memory_for_a_refill, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .rows = { EACH(refill_sizes) })
{
    struct block *block = REQUIRE_SERVED(request(DEFAULT_MEM, ROW(refill_sizes)));

    fail_always("memory");
    for (int i = 0; block && i < (case_under_valgrind() ? 20 : 700); i++)
        fill_edges(block = request(DEFAULT_MEM, ROW(refill_sizes)), 8);
    if (!case_fault_fired())
        case_skip("not injectable: the requests never reached a back end");
    EXPECT_SURVIVAL();
}

/* When a cache of blocks runs out and cannot be refilled, abort_fb ends the program. */
CASE(failed_refill_aborts, .rule = RULE_FALLBACK_SYSTEM_FAILURE, .rows = { EACH(refill_sizes) },
     .settings = ONLY(SETTING_NO_MEMKIND) | ONLY(SETTING_HBW))
{
    struct allocator *twin = create(NULL_FB);
    struct allocator *allocator = create(ABORT_FB);
    struct block *block = REQUIRE_SERVED(request(twin, ROW(refill_sizes)));

    fail_always("memory");
    for (int i = 0; block && i < (case_under_valgrind() ? 20 : 700); i++)
        block = request(twin, ROW(refill_sizes));
    if (block || !case_fault_fired())
        case_skip("not injectable: no request fails when memory does");
    fail_always("memory");
    EXPECT_ABORT(request(allocator, ROW(refill_sizes)),
                 "the request fails under null_fb, and this allocator has abort_fb");
}

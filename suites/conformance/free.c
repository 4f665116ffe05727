/* omp_free. */
#include "suites/conformance/common.h"

static const bool bystander_is_the_default[] = { true, false };

/* Freeing with omp_null_allocator gives the room back to the block's own pool, and to no other. */
CASE(null_handle_finds_the_owner, .rule = RULE_FREE_NULL_ALLOCATOR,
     .rows = { EACH(bystander_is_the_default) }, .routines = EVERY_ROUTINE,
     .also_expects = NO_HEAP_ERROR, .vary = VARY_BUT_HANDLE, .vary_one_in = 2)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *owner = create_pool(), *bystander = create_pool();

    REQUIRE_SERVED(request(bystander, MOST_OF_POOL));
    struct block *block = REQUIRE_SERVED(request(owner, MOST_OF_POOL));

    if (ROW(bystander_is_the_default))
        set_default(bystander);
    release_with(block, NULL_HANDLE);
    EXPECT_SERVES(owner, MOST_OF_POOL, "the block that filled its pool is freed");
    EXPECT_REFUSES(bystander, MOST_OF_POOL, "the freed block was not one of its own");
}

/* Freeing with omp_null_allocator finds the block's allocator after the default has changed. */
CASE(null_handle_finds_a_former_default, .rule = RULE_FREE_NULL_ALLOCATOR,
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *owner = create_pool();

    set_default(owner);
    struct block *block = REQUIRE_SERVED(request(NULL_HANDLE, MOST_OF_POOL));

    set_default(create_pool());
    release_with(block, NULL_HANDLE);
    EXPECT_SERVES(owner, MOST_OF_POOL, "the block that it served as the default is freed");
}

static void expect_room_after_fallback(unsigned hops, bool by_name)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *last = create_pool(), *first = chain_to(last, hops);

    if (!by_name) {
        release_with(REQUIRE_SERVED(request(last, MOST_OF_POOL)), NULL_HANDLE);
        REQUIRE_SERVES(last, MOST_OF_POOL);
    }
    release_with(REQUIRE_SERVED(request(first, MOST_OF_POOL)), by_name ? first : NULL_HANDLE);
    EXPECT_SERVES(last, MOST_OF_POOL, "the block that it served as a fallback is freed");
}

/* Whether omp_free gets the allocator that was asked, or omp_null_allocator. */
static const bool frees_by_name[] = { true, false };

/* Freeing a block that fb_data served gives the room back to fb_data. */
CASE(after_one_hop, .rule = RULE_FREE_AFTER_FALLBACK, .rows = { EACH(frees_by_name) },
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR, .vary = VARY_ALL, .vary_one_in = 5)
{
    expect_room_after_fallback(1, ROW(frees_by_name));
}

static const unsigned chain_lengths[] = { 2, 3, 7 };

/* Freeing a block that the last pool of a chain served gives the room back to that pool. */
CASE(after_several_hops, .rule = RULE_FREE_AFTER_FALLBACK,
     .rows = { EACH(chain_lengths), EACH(frees_by_name) }, .routines = EVERY_ROUTINE,
     .also_expects = NO_HEAP_ERROR, .vary = VARY_ALL, .vary_one_in = 11)
{
    expect_room_after_fallback(ROW(chain_lengths), ROW(frees_by_name));
}

/* A block that default_mem_fb served can be freed by name or with omp_null_allocator. */
CASE(after_default_memory, .rule = RULE_FREE_AFTER_FALLBACK, .rows = { EACH(zero_or_one_hop) },
     .routines = EVERY_ROUTINE, .also_expects = NO_BAD_RELEASE, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *allocator = chain_to(create(TINY_POOL, DEFAULT_MEM_FB), ROW(zero_or_one_hop));

    release_with(REQUIRE_SERVED(request(allocator, MODEST)), allocator);
    release_with(REQUIRE_SERVED(request(allocator, MODEST)), NULL_HANDLE);
    EXPECT_SERVES(allocator, MODEST, "it did before");
}

/* Freeing NULL does nothing, whichever allocator is named. */
CASE(null_pointer_does_nothing, .rule = RULE_FREE_NULL, .also_expects = NO_HEAP_ERROR,
     .vary = VARY_BUT_HANDLE)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool();
    struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

    fill_ends(block);
    release_with(NULL, NULL_HANDLE);
    for (size_t i = 0; i < COUNT_OF(predefined_allocators); i++)
        release_with(NULL, case_predefined(predefined_allocators[i]));
    release_with(NULL, create(ABORT_FB));
    release_with(NULL, pool);
    EXPECT_INTACT(block, "freeing NULL does nothing");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "freeing NULL gives no room back");
}

/* Skips unless a leak of such blocks could be seen. */
static void obtain_and_free(struct allocator *allocator, size_t size)
{
    struct block *block = REQUIRE_SERVED(request(allocator, size));
    struct held_block source;

    if (!case_source_of(block, &source))
        case_skip("not observable: the block does not come from a back end that the ledger sees");
    release(block);
    release_with(REQUIRE_SERVED(request(allocator, size + 1)), NULL_HANDLE);
}

/* Freeing a block gives its memory back, whichever allocator ended up serving it. */
CASE(storage_returns_by_every_route, .rule = RULE_FREE_RETURNS_STORAGE, .rows = { EACH(routes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_LEAK, .vary = VARY_ALL, .vary_one_in = 5)
{
    struct allocator *allocator = create_route(ROW(routes));

    obtain_and_free(allocator, 64);
    obtain_and_free(allocator, 9000);
    release(request(allocator, IMPOSSIBLE));
    EXPECT_NO_GROWTH(2);
}

/* Freeing a block of a predefined allocator gives its memory back. */
CASE(storage_returns_when_predefined, .rule = RULE_FREE_RETURNS_STORAGE,
     .rows = { EACH(predefined_allocators) }, .routines = EVERY_ROUTINE, .settings = EVERY_SETTING,
     .also_expects = NO_LEAK)
{
    obtain_and_free(case_predefined(ROW(predefined_allocators)), 64);
    obtain_and_free(case_predefined(ROW(predefined_allocators)), 9000);
    EXPECT_NO_GROWTH(2);
}

static const struct route long_run_routes[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
    { CREATED(LARGE_POOL, NULL_FB), .hops = 2 },
};

static const struct {
    size_t size;
    unsigned rounds;
} long_runs[] = { { 60 * KIB, 64 }, { 2 * MIB, 4 } };

/*
 * Requesting and freeing many megabytes in all leaks nothing. A subject with a heap of its own
 * shows a leak only once that has to grow.
 */
CASE(storage_returns_in_the_long_run, .rule = RULE_FREE_RETURNS_STORAGE,
     .rows = { EACH(long_run_routes), EACH(long_runs) }, .also_expects = NO_LEAK)
{
    obtain_and_free(create_route(ROW(long_run_routes)), ROW(long_runs).size);
    EXPECT_NO_GROWTH(case_under_valgrind() ? 4 : ROW(long_runs).rounds);
}

/* Freeing a block of any size from 1 to 128 bytes gives its memory back. */
CASE(storage_returns_at_every_small_size, .rule = RULE_FREE_RETURNS_STORAGE,
     .settings = ONLY(SETTING_NO_MEMKIND), .also_expects = NO_LEAK)
{
    for (size_t size = 1; size < 128; size += 2)
        obtain_and_free(DEFAULT_MEM, size);
    EXPECT_NO_GROWTH(2);
}

static uintptr_t origin_of(const struct block *block)
{
    struct held_block source;

    return case_source_of(block, &source) ? source.address : 0;
}

static const struct route reuse_routes[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 },
};

static const size_t reuse_sizes[] = { 2 * MIB, 9001, 200 };

/*
 * A request that is freed each time can be repeated without end. A leak inside a heap that cannot
 * grow never shows in the ledger. The heap just runs out.
 */
CASE(own_heap_is_used_again, .rule = RULE_FREE_RETURNS_STORAGE,
     .rows = { EACH(reuse_routes), EACH(reuse_sizes) }, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "heap_runs_dry.c")
{
    const size_t size = ROW(reuse_sizes);
    struct allocator *allocator = create_route(ROW(reuse_routes));
    struct block *block = REQUIRE_SERVED(request(allocator, size));
    const uintptr_t heap = origin_of(block);
    struct recurrence addresses = { 0 };

    case_given("blocks of that size were requested and freed, one at a time");
    while (origin_of(block) == heap && !recurs(&addresses, (uintptr_t)case_address(block)) &&
           addresses.count < (case_under_valgrind() ? 20 : 100000)) {
        release(block);
        block = EXPECT_SERVED(request(allocator, size), "it was served before, and all is freed");
    }
}

static const unsigned failing_calls[] = { 1, 2 };

static const struct {
    struct route route;
    size_t size;
} refusing_pools[] = {
    { { CREATED(POOL(POOL_BYTES), NULL_FB) }, POOL_BYTES + 64 },
    { { CREATED(POOL(MIB), DEFAULT_MEM_FB) }, MODEST },
};

/* A request that a pool or the system refuses leaks nothing. */
CASE(storage_returns_after_refusals, .rule = RULE_FREE_RETURNS_STORAGE,
     .rows = { EACH(failing_calls), EACH(refusing_pools) }, .routines = EVERY_ROUTINE,
     .also_expects = NO_LEAK, .vary = VARY_SOURCE | VARY_SCOPE, .vary_one_in = 5)
{
    REQUIRE_SURVIVABLE_FAULTS();
    struct allocator *allocator = create_route(ROW(refusing_pools).route);

    obtain_and_free(allocator, MODEST);
    release(request(allocator, ROW(refusing_pools).size));
    /* A request that takes two steps must undo the first when the second fails. */
    fail_at("memory", ROW(failing_calls));
    release(request(allocator, 9000));
    EXPECT_NO_GROWTH(2);
}

static void free_blocks_of_memkind(struct allocator *allocator)
{
    struct block *named = REQUIRE_SERVED(request(allocator, 9000));
    struct block *unnamed = REQUIRE_SERVED(request(allocator, 100));
    struct held_block source;

    if (!case_source_of(named, &source) || source.backend != BACKEND_MEMKIND)
        case_skip("not observable: the block does not come from memkind");
    release(named);
    release_with(unnamed, NULL_HANDLE);
}

/* A block from memkind goes back to the kind that it came from, whichever allocator served it. */
CASE(to_the_kind_that_served, .rule = RULE_FREE_SAME_KIND, .rows = { EACH(routes) },
     .routines = EVERY_ROUTINE, .settings = ONLY(SETTING_NO_HBW) | ONLY(SETTING_HBW),
     .also_expects = NO_BAD_RELEASE, .vary = VARY_ALL, .vary_one_in = 2)
{
    free_blocks_of_memkind(create_route(ROW(routes)));
    EXPECT_NO_BAD_RELEASE();
}

/* A block that fb_data served goes back to the kind of fb_data, not to that of the first space. */
CASE(to_the_kind_of_another_space, .rule = RULE_FREE_SAME_KIND,
     .rows = { EACH(predefined_allocators), EACH(memory_spaces) }, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW), .also_expects = NO_BAD_RELEASE)
{
    struct allocator *last = case_predefined(ROW(predefined_allocators));

    free_blocks_of_memkind(last);
    free_blocks_of_memkind(create_on(ROW(memory_spaces), TINY_POOL, FALLS_TO(last)));
    EXPECT_NO_BAD_RELEASE();
}

/* Default memory that stood in for high-bandwidth memory goes back to where it came from. */
CASE(to_the_kind_that_stood_in, .rule = RULE_FREE_SAME_KIND,
     .rows = { EACH(high_bandwidth_routes) }, .routines = EVERY_ROUTINE,
     .settings = ONLY(SETTING_HBW), .also_expects = NO_BAD_RELEASE)
{
    struct allocator *allocator = create_route(ROW(high_bandwidth_routes));

    fail_always("memkind/hbw*");
    struct block *block = request(allocator, 9000);

    if (!case_fault_fired())
        case_skip("not injectable: high-bandwidth memory does not come from memkind");
    release(block);
    EXPECT_NO_BAD_RELEASE();
}

static void use_several_sizes(void *unused)
{
    (void)unused;
    for (size_t size = 16; size <= 2 * MIB; size += size < 256 * KIB ? size / 2 : size)
        release(request(DEFAULT_MEM, size));
}

/* What a subject keeps for a thread goes back, or to another thread, when that thread exits. */
CASE(storage_returns_with_its_thread, .rule = RULE_FREE_RETURNS_STORAGE, .also_expects = NO_LEAK)
{
    case_on_posix_thread(use_several_sizes, NULL);
    EXPECT_NO_GROWTH(case_under_valgrind() ? 2 : 64);
}

static void request_without_malloc(void *unused)
{
    (void)unused;
    fail_at("malloc", 1);
    for (int i = 0; i < 8; i++)
        request(DEFAULT_MEM, 12 * KIB);
    case_fault_fired();
}

/* A new thread's requests return, even if they find no memory for a cache of its own. */
CASE(starved_thread_goes_on, .rule = RULE_THREAD_FIRST_REQUEST,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    size_refused_under_fault(create(NULL_FB), "memory");
    case_on_posix_thread(request_without_malloc, NULL);
    EXPECT_SURVIVAL();
}

/* Nothing is lost with such a thread either. */
CASE(storage_returns_with_a_starved_thread, .rule = RULE_FREE_RETURNS_STORAGE,
     .also_expects = NO_LEAK, .settings = ONLY(SETTING_NO_MEMKIND))
{
    const unsigned mark =
        case_begin_control(RULE_THREAD_FIRST_REQUEST, "a refusal by the system is fatal");

    case_on_posix_thread(request_without_malloc, NULL);
    release_all();
    case_end_control(mark);
    case_on_posix_thread(request_without_malloc, NULL);
    EXPECT_NO_GROWTH(case_under_valgrind() ? 2 : 16);
}

static void release_all_blocks(void *unused)
{
    (void)unused;
    case_release_all();
}

/* Nothing is lost with a thread that has only ever freed. */
CASE(storage_returns_with_a_thread_that_frees, .rule = RULE_FREE_RETURNS_STORAGE,
     .also_expects = NO_LEAK)
{
    for (size_t size = 16; size <= 16 * KIB; size *= 4)
        for (int i = 0; i < 4; i++)
            request(DEFAULT_MEM, size);
    case_on_posix_thread(release_all_blocks, NULL);
    EXPECT_NO_GROWTH(case_under_valgrind() ? 2 : 64);
}

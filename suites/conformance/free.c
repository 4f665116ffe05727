/* omp_free. */
#include "suites/conformance/common.h"

CASE(null_handle_finds_the_owner, .rule = RULE_FREE_NULL_ALLOCATOR, .routines = EVERY_ROUTINE,
     .vary = VARY_BUT_HANDLE, .rows = { TIMES(2) }, .vary_one_in = 2, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *owner = create_pool(), *bystander = create_pool();

    REQUIRE_SERVED(request(bystander, MOST_OF_POOL));
    struct block *block = REQUIRE_SERVED(request(owner, MOST_OF_POOL));

    if (row.number == 0)
        set_default(bystander);
    release_with(block, NULL_HANDLE);
    EXPECT_SERVES(owner, MOST_OF_POOL, "the block that filled its pool is freed");
    EXPECT_REFUSES(bystander, MOST_OF_POOL, "the freed block was not one of its own");
}

CASE(null_handle_finds_a_former_default, .rule = RULE_FREE_NULL_ALLOCATOR,
     .routines = EVERY_ROUTINE, .also_expects = WATCH_BLOCKS)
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

CASE(after_one_hop, .rule = RULE_FREE_AFTER_FALLBACK, .routines = EVERY_ROUTINE, .vary = VARY_ALL,
     .rows = { TIMES(2) }, .vary_one_in = 5, .also_expects = WATCH_BLOCKS)
{
    expect_room_after_fallback(1, row.number == 0);
}

CASE(after_several_hops, .rule = RULE_FREE_AFTER_FALLBACK, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(6) }, .vary_one_in = 11, .also_expects = WATCH_BLOCKS)
{
    static const unsigned hops[] = { 2, 3, 7 };

    expect_room_after_fallback(hops[row.number / 2], row.number % 2 == 0);
}

CASE(after_default_memory, .rule = RULE_FREE_AFTER_FALLBACK, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 2, .also_expects = WATCH_RELEASE)
{
    struct allocator *allocator = chain_to(create(TINY_POOL, DEFAULT_MEM_FB), row.number);

    release_with(REQUIRE_SERVED(request(allocator, MODEST)), allocator);
    release_with(REQUIRE_SERVED(request(allocator, MODEST)), NULL_HANDLE);
    EXPECT_SERVES(allocator, MODEST, "it did before");
}

CASE(null_pointer_does_nothing, .rule = RULE_FREE_NULL, .vary = VARY_BUT_HANDLE,
     .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create_pool();
    struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

    fill_ends(block);
    release_with(NULL, NULL_HANDLE);
    for (unsigned i = 0; i < PREDEFINED_COUNT; i++)
        release_with(NULL, nth_predefined(i));
    release_with(NULL, create(ABORT_FB));
    release_with(NULL, pool);
    EXPECT_INTACT(block, "freeing NULL does nothing");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "freeing NULL gives no room back");
}

/* The judging is the balance check's, which repeats the trial and watches the ledger. */
static void obtain_and_free(struct allocator *allocator, size_t size)
{
    struct block *block = REQUIRE_SERVED(request(allocator, size));
    struct held_block source;

    if (!case_source_of(block, &source))
        case_skip("not observable: the block does not come from a back end that the ledger sees");
    release(block);
    release_with(REQUIRE_SERVED(request(allocator, size + 1)), NULL_HANDLE);
}

CASE(storage_returns_by_every_route, .rule = RULE_FREE_RETURNS_STORAGE, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 5,
     .also_expects = WATCH_GROWTH)
{
    struct allocator *allocator = route(row.number);

    case_balance_over(2);
    obtain_and_free(allocator, 64);
    obtain_and_free(allocator, 9000);
    release(request(allocator, IMPOSSIBLE));
}

CASE(storage_returns_when_predefined, .rule = RULE_FREE_RETURNS_STORAGE, .routines = EVERY_ROUTINE,
     .rows = { TIMES(PREDEFINED_COUNT) }, .settings = EVERY_SETTING, .also_expects = WATCH_GROWTH)
{
    case_balance_over(2);
    obtain_and_free(nth_predefined(row.number), 64);
    obtain_and_free(nth_predefined(row.number), 9000);
}

/* A subject with a heap of its own shows a leak only once that has to grow. */
CASE(storage_returns_in_the_long_run, .rule = RULE_FREE_RETURNS_STORAGE, .rows = { TIMES(6) },
     .also_expects = WATCH_GROWTH)
{
    static const size_t sizes[] = { 60 * KIB, 2 * MIB };
    struct allocator *allocator = row.number < 2 ? DEFAULT_MEM : route(row.number < 4 ? 2 : 6);

    case_balance_over(row.number % 2 || case_under_valgrind() ? 4 : 64);
    obtain_and_free(allocator, sizes[row.number % 2]);
}

CASE(storage_returns_at_every_small_size, .rule = RULE_FREE_RETURNS_STORAGE,
     .also_expects = WATCH_GROWTH, .settings = ONLY(SETTING_NO_MEMKIND))
{
    case_balance_over(2);
    for (size_t size = 1; size < 128; size += 2)
        obtain_and_free(DEFAULT_MEM, size);
}

static uintptr_t origin_of(const struct block *block)
{
    struct held_block source;

    return case_source_of(block, &source) ? source.address : 0;
}

/* A leak inside a heap that cannot grow never shows in the ledger. The heap just runs dry. */
CASE(own_heap_is_used_again, .rule = RULE_FREE_RETURNS_STORAGE, .rows = { TIMES(3 * 3) },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "heap_runs_dry.c")
{
    static const size_t sizes[] = { 2 * MIB, 9001, 200 };
    const size_t size = sizes[row.number % 3];
    struct allocator *allocator = row.number < 3 ? DEFAULT_MEM : route(row.number < 6 ? 2 : 3);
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

CASE(storage_returns_after_refusals, .rule = RULE_FREE_RETURNS_STORAGE, .routines = EVERY_ROUTINE,
     .vary = VARY_SOURCE | VARY_SCOPE, .rows = { TIMES(4) }, .vary_one_in = 5,
     .also_expects = WATCH_GROWTH)
{
    REQUIRE_SURVIVABLE_STARVATION();
    struct allocator *allocator =
        row.number % 2 ? create(POOL(MIB), DEFAULT_MEM_FB) : create_pool();

    case_balance_over(2);
    obtain_and_free(allocator, MODEST);
    release(request(allocator, row.number % 2 ? MODEST : POOL_BYTES + 64));
    /* A request that takes two steps must undo the first when the second fails. */
    case_fail_at("memory", FAULT_AT_CALL, 1 + row.number / 2);
    release(request(allocator, 9000));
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

CASE(to_the_kind_that_served, .rule = RULE_FREE_SAME_KIND, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(ROUTE_COUNT) }, .vary_one_in = 2,
     .also_expects = WATCH_RELEASE, .settings = ONLY(SETTING_NO_HBW) | ONLY(SETTING_HBW))
{
    free_blocks_of_memkind(route(row.number));
}

CASE(to_the_kind_of_another_space, .rule = RULE_FREE_SAME_KIND, .routines = EVERY_ROUTINE,
     .rows = { TIMES(SPACE_COUNT * PREDEFINED_COUNT) }, .also_expects = WATCH_RELEASE,
     .settings = ONLY(SETTING_HBW))
{
    struct allocator *last = nth_predefined(row.number / SPACE_COUNT);

    free_blocks_of_memkind(last);
    free_blocks_of_memkind(
        create_on(nth_space(row.number % SPACE_COUNT), TINY_POOL, FALLS_TO(last)));
}

CASE(to_the_kind_that_stood_in, .rule = RULE_FREE_SAME_KIND, .routines = EVERY_ROUTINE,
     .rows = { TIMES(2) }, .also_expects = WATCH_RELEASE, .settings = ONLY(SETTING_HBW))
{
    struct allocator *allocator = row.number == 0 ? create_on(SPACE_HIGH_BW, DEFAULT_MEM_FB)
                                                  : case_predefined(ALLOCATOR_HIGH_BW);

    starve("memkind/hbw*");
    struct block *block = request(allocator, 9000);

    if (!case_fault_fired())
        case_skip("not injectable: high-bandwidth memory does not come from memkind");
    release(block);
}

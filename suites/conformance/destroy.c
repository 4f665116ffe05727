/* omp_destroy_allocator. */
#include "suites/conformance/common.h"

CASE(null_handle_does_nothing, .rule = RULE_DESTROY_NULL, .vary = VARY_THREAD,
     .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    destroy(NULL_HANDLE);
    EXPECT_SERVES(DEFAULT_MEM, MODEST, "destroying omp_null_allocator does nothing");

    /* Here it does not stand for the default allocator. */
    struct allocator *pool = create_pool();
    struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

    fill_ends(block);
    set_default(pool);
    if (case_handle(get_default()) != case_handle(pool))
        case_skip("the default allocator cannot be set: see icv.set-get");
    destroy(NULL_HANDLE);
    create(NO_TRAIT); /* It would take the place of a freed record. */
    EXPECT_DEFAULT(pool, "destroying omp_null_allocator does nothing");
    EXPECT_INTACT(block, "nothing was destroyed");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "its pool is as full as before");
    release(block);
    EXPECT_SERVES(pool, MOST_OF_POOL, "nothing was destroyed");
}

CASE(gives_back_each_kind, .rule = RULE_DESTROY_RELEASES, .vary = VARY_ALL,
     .rows = { TIMES(ROUTE_COUNT + 1) }, .vary_one_in = 2, .also_expects = WATCH_GROWTH)
{
    case_balance_over(4);
    if (row.number < ROUTE_COUNT) {
        route(row.number);
        return;
    }
    /* A subject may spend something on an allocator only once it is used. */
    struct allocator *pool = create_pool();

    release(request(pool, MODEST));
    release(request(pool, POOL_BYTES + 64));
    create(ABORT_FB);
}

CASE(gives_back_in_the_long_run, .rule = RULE_DESTROY_RELEASES, .also_expects = WATCH_GROWTH)
{
    case_balance_over(case_under_valgrind() ? 4 : 256);
    for (int i = 0; i < 16; i++)
        destroy(create(NO_TRAIT));
}

CASE(gives_back_a_former_default, .rule = RULE_DESTROY_RELEASES, .also_expects = WATCH_GROWTH)
{
    case_balance_over(4);
    set_default(create_pool());
    set_default(DEFAULT_MEM);
}

static void destroy_for_a_teammate(void *unused)
{
    (void)unused;
    for (unsigned thread = 0; thread < 2; thread++) {
        struct allocator *pool = create_pool();

        case_turn_to(1 - thread);
        destroy(pool);
    }
}

CASE(gives_back_on_another_thread, .rule = RULE_DESTROY_RELEASES, .also_expects = WATCH_GROWTH)
{
    case_require_real_teams();
    case_balance_over(2);
    in_team(2, destroy_for_a_teammate, NULL);
}

/* Records in a table of fixed size never show in the ledger. The table just fills up. */
CASE(gives_back_its_handle, .rule = RULE_DESTROY_RELEASES, .rows = { TIMES(3) },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "handles_run_out.c")
{
    const struct omp_traits kinds[] = { TRAITS(NO_TRAIT), TRAITS(POOL(POOL_BYTES), NULL_FB),
                                        TRAITS(FALLS_TO(DEFAULT_MEM)) };
    struct allocator *allocator = create_from(kinds[row.number]);
    struct recurrence handles = { 0 };

    case_given("such allocators were created and destroyed, one at a time");
    while (!recurs(&handles, case_handle(allocator)) &&
           handles.count < (case_under_valgrind() ? 20 : 70000)) {
        destroy(allocator);
        allocator = try_create(SPACE_DEFAULT, kinds[row.number]);
        EXPECT_CREATED(allocator, "it was accepted before, and all the earlier ones are destroyed");
    }
}

CASE(leaves_its_fallback_alone, .rule = RULE_DESTROY_ISOLATED, .routines = EVERY_ROUTINE,
     .vary = VARY_ALL, .rows = { TIMES(2) }, .vary_one_in = 5, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *shared = create_pool();
    struct allocator *sibling = chain_to(shared, 1 + row.number);
    struct allocator *doomed = chain_to(row.number == 0 ? shared : sibling, 1);
    struct block *block = REQUIRE_SERVED(request(shared, MOST_OF_POOL));

    fill_ends(block);
    release(request(doomed, MODEST));
    if (serves(sibling, MOST_OF_POOL))
        case_skip("a request gets past the pool of fb_data: see fallback.allocator");
    destroy(doomed);
    for (int i = 0; i < 3; i++) /* These would take the place of freed records and blocks. */
        fill_ends(request(create(NO_TRAIT), MOST_OF_POOL));

    EXPECT_INTACT(block, "its own allocator is still there");
    EXPECT_REFUSES(shared, MOST_OF_POOL, "its pool is as full as before");
    EXPECT_REFUSES(sibling, MOST_OF_POOL, "its fallback is as full as before");
    release(block);
    EXPECT_SERVES(shared, MOST_OF_POOL, "only an allocator that fell back to it was destroyed");
}

CASE(leaves_its_twin_alone, .rule = RULE_DESTROY_ISOLATED, .vary = VARY_ALL,
     .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *older = create_pool(), *survivor = create_pool(), *newer = create_pool();
    struct block *block = REQUIRE_SERVED(request(survivor, MOST_OF_POOL));

    fill_ends(block);
    release(request(older, MODEST));
    destroy(older);
    destroy(newer);
    fill_ends(request(create(NO_TRAIT), MOST_OF_POOL));
    EXPECT_INTACT(block, "its own allocator is still there");
    EXPECT_REFUSES(survivor, MOST_OF_POOL, "its pool is as full as before");
    release(block);
    EXPECT_SERVES(survivor, MOST_OF_POOL, "only its twins were destroyed");
}

CASE(leaves_predefined_fallback_alone, .rule = RULE_DESTROY_ISOLATED,
     .rows = { TIMES(PREDEFINED_COUNT) }, .also_expects = WATCH_BLOCKS)
{
    struct block *block = REQUIRE_SERVED(request(nth_predefined(row.number), MODEST));

    fill(block);
    destroy(chain_to(nth_predefined(row.number), 1));
    EXPECT_SERVES(nth_predefined(row.number), MODEST, "it did before");
    EXPECT_INTACT(block, "its own allocator is still there");
}

CASE(leaves_the_default_alone, .rule = RULE_DESTROY_ISOLATED, .vary = VARY_THREAD)
{
    struct allocator *former = create(NO_TRAIT), *current = create_pool();

    set_default(former);
    set_default(current);
    if (case_handle(get_default()) != case_handle(current))
        case_skip("the default allocator cannot be set: see icv.set-get");
    destroy(former);
    EXPECT_DEFAULT(current, "only another allocator was destroyed");
}

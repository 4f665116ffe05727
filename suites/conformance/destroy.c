/* omp_destroy_allocator. */
#include "suites/conformance/common.h"

/* Destroying omp_null_allocator does nothing, not even to the default allocator. */
CASE(null_handle_does_nothing, .rule = RULE_DESTROY_NULL, .also_expects = NO_HEAP_ERROR,
     .vary = VARY_THREAD)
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
        case_blocked(RULE_ICV_SET_GET, "the default allocator cannot be set");
    destroy(NULL_HANDLE);
    create(NO_TRAIT); /* It would take the place of a freed record. */
    EXPECT_DEFAULT(pool, "destroying omp_null_allocator does nothing");
    EXPECT_INTACT(block, "nothing was destroyed");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "its pool is as full as before");
    release(block);
    EXPECT_SERVES(pool, MOST_OF_POOL, "nothing was destroyed");
}

/* Destroying omp_null_allocator does not make it a free handle, for the next creation to get. */
CASE(null_handle_is_not_recycled, .rule = RULE_DESTROY_NULL, .settings = ONLY(SETTING_NO_MEMKIND))
{
    create(NO_TRAIT);
    destroy(NULL_HANDLE);
    EXPECT_CREATED(try_create(SPACE_DEFAULT, TRAITS(NO_TRAIT)), "the same creation worked before");
}

static const struct {
    struct route route;
    bool used; /* A subject may spend something on an allocator only once it is used. */
} kinds[] = {
    { { CREATED(NO_TRAIT) }, .used = false },
    { { CREATED(LARGE_POOL, NULL_FB) }, .used = false },
    { { CREATED(TINY_POOL, DEFAULT_MEM_FB) }, .used = false },
    { { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 }, .used = false },
    { { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 }, .used = false },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 1 }, .used = false },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 2 }, .used = false },
    { { CREATED(LARGE_POOL, NULL_FB), .hops = 5 }, .used = false },
    { { CREATED(POOL(POOL_BYTES), NULL_FB) }, .used = true },
};

/* Destroying an allocator, as the harness does after the body, gives back its memory. */
CASE(gives_back_each_kind, .rule = RULE_DESTROY_RELEASES, .rows = { EACH(kinds) },
     .also_expects = NO_LEAK, .vary = VARY_ALL, .vary_one_in = 2)
{
    struct allocator *allocator = create_route(ROW(kinds).route);

    if (ROW(kinds).used) {
        release(request(allocator, MODEST));
        release(request(allocator, POOL_BYTES + 64));
        create(ABORT_FB);
    }
    EXPECT_NO_GROWTH(4);
}

/* Creating and destroying thousands of allocators leaks nothing. */
CASE(gives_back_in_the_long_run, .rule = RULE_DESTROY_RELEASES, .also_expects = NO_LEAK)
{
    for (int i = 0; i < 16; i++)
        destroy(create(NO_TRAIT));
    EXPECT_NO_GROWTH(case_under_valgrind() ? 4 : 256);
}

/* An allocator that was once the default is still given back when it is destroyed. */
CASE(gives_back_a_former_default, .rule = RULE_DESTROY_RELEASES, .also_expects = NO_LEAK)
{
    set_default(create_pool());
    set_default(DEFAULT_MEM);
    EXPECT_NO_GROWTH(4);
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

/* An allocator is given back when another thread than its creator destroys it. */
CASE(gives_back_on_another_thread, .rule = RULE_DESTROY_RELEASES, .also_expects = NO_LEAK)
{
    case_require_real_teams();
    in_team(2, destroy_for_a_teammate, NULL);
    EXPECT_NO_GROWTH(2);
}

static const struct omp_traits trait_lists[] = {
    { { NO_TRAIT } },
    { { POOL(POOL_BYTES), NULL_FB } },
    { { ALLOCATOR_FB, PREDEFINED_FB_DATA(ALLOCATOR_DEFAULT) } },
};

/*
 * Allocators can be created and destroyed without ever running out of handles. Records in a table
 * of fixed size never show in the ledger. The table just fills up.
 */
CASE(gives_back_its_handle, .rule = RULE_DESTROY_RELEASES, .rows = { EACH(trait_lists) },
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "handles_run_out.c")
{
    struct allocator *allocator = create_from(ROW(trait_lists));
    struct recurrence handles = { 0 };

    case_given("such allocators were created and destroyed, one at a time");
    while (!recurs(&handles, case_handle(allocator)) &&
           handles.count < (case_under_valgrind() ? 20 : 70000)) {
        destroy(allocator);
        allocator = try_create(SPACE_DEFAULT, ROW(trait_lists));
        EXPECT_CREATED(allocator, "it was accepted before, and all the earlier ones are destroyed");
    }
}

static const struct {
    unsigned sibling_hops;
    bool through_sibling;
} sharers[] = {
    { .sibling_hops = 1, .through_sibling = false },
    { .sibling_hops = 2, .through_sibling = true },
};

/* Destroying an allocator changes neither its fb_data nor others that have the same fb_data. */
CASE(leaves_its_fallback_alone, .rule = RULE_DESTROY_ISOLATED, .rows = { EACH(sharers) },
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR, .vary = VARY_ALL, .vary_one_in = 5)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *shared = create_pool();
    struct allocator *sibling = chain_to(shared, ROW(sharers).sibling_hops);
    struct allocator *to_destroy = chain_to(ROW(sharers).through_sibling ? sibling : shared, 1);
    struct block *block = REQUIRE_SERVED(request(shared, MOST_OF_POOL));

    fill_ends(block);
    release(request(to_destroy, MODEST));
    if (serves(sibling, MOST_OF_POOL))
        case_blocked(RULE_FALLBACK_ALLOCATOR, "a request gets past the pool of fb_data");
    destroy(to_destroy);
    for (int i = 0; i < 3; i++) /* These would take the place of freed records and blocks. */
        fill_ends(request(create(NO_TRAIT), MOST_OF_POOL));

    EXPECT_INTACT(block, "its own allocator is still there");
    EXPECT_REFUSES(shared, MOST_OF_POOL, "its pool is as full as before");
    EXPECT_REFUSES(sibling, MOST_OF_POOL, "its fallback is as full as before");
    release(block);
    EXPECT_SERVES(shared, MOST_OF_POOL, "only an allocator that fell back to it was destroyed");
}

/* Destroying an allocator does not change another that has the same traits. */
CASE(leaves_its_twin_alone, .rule = RULE_DESTROY_ISOLATED, .also_expects = NO_HEAP_ERROR,
     .vary = VARY_ALL)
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
    EXPECT_SERVES(survivor, MOST_OF_POOL, "only other allocators like it were destroyed");
}

/* Destroying an allocator does not harm the predefined allocator that is its fb_data. */
CASE(leaves_predefined_fallback_alone, .rule = RULE_DESTROY_ISOLATED,
     .rows = { EACH(predefined_allocators) }, .also_expects = NO_HEAP_ERROR)
{
    struct allocator *fb_data = case_predefined(ROW(predefined_allocators));
    struct block *block = REQUIRE_SERVED(request(fb_data, MODEST));

    fill(block);
    destroy(chain_to(fb_data, 1));
    EXPECT_SERVES(fb_data, MODEST, "it did before");
    EXPECT_INTACT(block, "its own allocator is still there");
}

/* Destroying a former default allocator does not change the current one. */
CASE(leaves_the_default_alone, .rule = RULE_DESTROY_ISOLATED, .vary = VARY_THREAD)
{
    struct allocator *former = create(NO_TRAIT), *current = create_pool();

    set_default(former);
    set_default(current);
    if (case_handle(get_default()) != case_handle(current))
        case_blocked(RULE_ICV_SET_GET, "the default allocator cannot be set");
    destroy(former);
    EXPECT_DEFAULT(current, "only another allocator was destroyed");
}

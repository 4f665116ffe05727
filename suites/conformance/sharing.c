/* Threads that take turns with an allocator: access, sync_hint and whose pool it is. */
#include "suites/conformance/common.h"

static void pass_blocks_around(void *allocator)
{
    struct block *blocks[3];

    for (unsigned thread = 0; thread < 3; thread++) {
        case_turn_to(thread);
        blocks[thread] = EXPECT_SERVED(request(allocator, 5000), "thread 0 was served before");
        fill(blocks[thread]);
    }
    case_barrier();
    for (unsigned thread = 0; thread < 3; thread++) {
        case_turn_to(thread);
        EXPECT_INTACT(blocks[(thread + 1) % 3], "this thread is among those that may use it");
        fill(blocks[(thread + 1) % 3]);
    }
    for (unsigned thread = 0; thread < 3; thread++) {
        case_turn_to(thread);
        EXPECT_INTACT(blocks[thread], "this thread is among those that may use it");
        release(blocks[thread]);
    }
}

static void require_room_for_three(struct allocator *allocator)
{
    struct block *blocks[3];

    for (int i = 0; i < 3; i++)
        blocks[i] = REQUIRE_SERVED(request(allocator, 5000));
    for (int i = 0; i < 3; i++)
        release(blocks[i]);
}

static void expect_team_to_share(struct allocator *allocator)
{
    require_room_for_three(allocator);
    in_team(3, pass_blocks_around, allocator);
}

static const struct route open_to_all[] = {
    { CREATED(ACCESS(VALUE_ALL), NULL_FB) },
    { CREATED(NULL_FB) },
};

/* With access = all, or without the trait, any thread can use and free any thread's blocks. */
CASE(all_threads_use_a_block, .rule = RULE_ACCESS_ALL, .rows = { EACH(open_to_all) },
     .also_expects = NO_OVERLAP, .vary = VARY_SOURCE, .vary_one_in = 2)
{
    expect_team_to_share(create_route(ROW(open_to_all)));
}

/* What one thread is to ask, and the block that it leaves for another. */
struct handover {
    struct allocator *allocator;
    struct block *block;
};

static void obtain_and_fill(void *argument)
{
    struct handover *handover = argument;

    handover->block = REQUIRE_SERVED(request(handover->allocator, 5000));
    EXPECT_BACKED(handover->block);
    fill(handover->block);
}

static const struct route routes_for_regions[] = {
    { CREATED(ACCESS(VALUE_ALL)) },
    { PREDEFINED(ALLOCATOR_DEFAULT) },
};

/* A block that a thread of a team obtained keeps its bytes after the region has ended. */
CASE(block_outlives_its_region, .rule = RULE_ACCESS_ALL, .rows = { EACH(routes_for_regions) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP)
{
    struct handover handover = { .allocator = create_route(ROW(routes_for_regions)) };

    case_require_blocks_to_outlast_a_team();
    case_on_second_thread(obtain_and_fill, &handover);
    fill(request(handover.allocator, 5000));
    EXPECT_INTACT(handover.block, "every thread may use it");
}

static void use_alone(void *allocator)
{
    struct block *first = EXPECT_SERVED(request(allocator, 5000), "the initial thread was served");
    struct block *second = EXPECT_SERVED(request(allocator, 100), "the initial thread was served");

    fill(first);
    fill(second);
    EXPECT_INTACT(first, "this thread asked for it");
    release(first);
    EXPECT_INTACT(second, "this thread asked for it");
    release(second);
}

static const struct {
    enum constant access;
    struct route route;
} scopes[] = {
    { VALUE_CGROUP, { CREATED(ACCESS(VALUE_CGROUP)) } },
    { VALUE_PTEAM, { CREATED(ACCESS(VALUE_PTEAM)) } },
    { VALUE_THREAD, { CREATED(ACCESS(VALUE_THREAD)) } },
    { VALUE_CGROUP, { PREDEFINED(ALLOCATOR_CGROUP) } },
    { VALUE_PTEAM, { PREDEFINED(ALLOCATOR_PTEAM) } },
    { VALUE_THREAD, { PREDEFINED(ALLOCATOR_THREAD) } },
};

/* Every thread within an allocator's access scope can use its blocks. */
CASE(scope_uses_a_block, .rule = RULE_ACCESS_SCOPED, .rows = { EACH(scopes) },
     .routines = EVERY_ROUTINE, .also_expects = NO_OVERLAP)
{
    struct allocator *allocator = create_route(ROW(scopes).route);

    require_room_for_three(ROW(scopes).route.is_predefined ? allocator : DEFAULT_MEM);
    use_alone(allocator);
    if (ROW(scopes).access == VALUE_THREAD) {
        case_on_second_thread(use_alone, allocator);
    } else {
        case_require_real_teams();
        in_team(3, pass_blocks_around, allocator);
    }
}

static void free_for_a_teammate(void *allocator)
{
    for (unsigned thread = 0; thread < 2; thread++) {
        struct block *block = REQUIRE_SERVED(request(allocator, 5000));

        case_turn_to(1 - thread);
        release(block);
    }
}

static const enum constant group_scopes[] = { VALUE_CGROUP, VALUE_PTEAM };

/* A thread within an allocator's access scope can free a block that its teammate obtained. */
CASE(scope_frees_a_block, .rule = RULE_ACCESS_SCOPED, .rows = { EACH(group_scopes) },
     .also_expects = NO_BAD_RELEASE)
{
    case_require_real_teams();
    const unsigned mark = case_begin_control(RULE_FREE_OTHER_THREAD, "no block can change threads");

    in_team(2, free_for_a_teammate, DEFAULT_MEM);
    case_end_control(mark);
    in_team(2, free_for_a_teammate, create(ACCESS(ROW(group_scopes))));
    EXPECT_SURVIVAL();
}

/* With sync_hint = serialized, several threads can use an allocator one after another. */
CASE(serialized_threads_take_turns, .rule = RULE_SYNC_RESTRICTED, .also_expects = NO_HEAP_ERROR)
{
    require_room_for_three(create_pool());
    in_team(3, pass_blocks_around, create(SYNC_HINT(VALUE_SERIALIZED), POOL(POOL_BYTES), NULL_FB));
}

static const enum constant restricting_hints[] = { VALUE_PRIVATE, VALUE_SERIALIZED };

/* With sync_hint = private or serialized, a pool works on one thread as without the hint. */
CASE(restricted_allocator_works, .rule = RULE_SYNC_RESTRICTED, .rows = { EACH(restricting_hints) },
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR, .vary = VARY_THREAD)
{
    REQUIRE_WORKING_POOLS();
    require_room_for_three(create_pool());
    struct allocator *pool = create(SYNC_HINT(ROW(restricting_hints)), POOL(POOL_BYTES), NULL_FB);

    use_alone(pool);
    EXPECT_SERVES(pool, MOST_OF_POOL, "the same pool without the hint serves it");
    EXPECT_SERVED(request(pool, MOST_OF_POOL), "the block before it is freed");
    EXPECT_REFUSES(pool, MOST_OF_POOL, "the hint does not lift the limit");
}

static void two_threads_ask_for_most(void *pool)
{
    for (unsigned holder = 0; holder < 2; holder++) {
        case_turn_to(2 * holder);
        struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

        case_turn_to(1);
        EXPECT_REFUSES(pool, MOST_OF_POOL, "another thread holds most of the same pool");
        case_turn_to(2 * holder);
        release(block);
    }
}

static const struct route shared_pools[] = {
    { CREATED(POOL(POOL_BYTES), NULL_FB, ACCESS(VALUE_ALL)) },
    { CREATED(POOL(POOL_BYTES), NULL_FB) },
};

/* With access = all, or without the trait, the threads of a team share one pool. */
CASE(one_pool_for_all, .rule = RULE_POOL_SHARED_ALL, .rows = { EACH(shared_pools) },
     .routines = EVERY_ROUTINE, .vary = VARY_SHARED, .vary_one_in = 4)
{
    REQUIRE_WORKING_POOLS();
    in_team(3, two_threads_ask_for_most, create_route(ROW(shared_pools)));
}

/* With sync_hint = serialized, the threads of a team still share one pool. */
CASE(one_pool_for_serialized_threads, .rule = RULE_POOL_SHARED_ALL)
{
    REQUIRE_WORKING_POOLS();
    in_team(3, two_threads_ask_for_most,
            create(POOL(POOL_BYTES), NULL_FB, SYNC_HINT(VALUE_SERIALIZED)));
}

static void expect_no_room(void *pool)
{
    EXPECT_REFUSES(pool, MOST_OF_POOL, "the initial thread holds most of the same pool");
}

static const bool on_a_posix_thread[] = { false, true };

/*
 * With access = all, a block of the initial thread fills the pool for later teams and POSIX
 * threads.
 */
CASE(one_pool_beyond_the_team, .rule = RULE_POOL_SHARED_ALL, .rows = { EACH(on_a_posix_thread) })
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(VALUE_ALL));

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    if (ROW(on_a_posix_thread))
        case_on_posix_thread(expect_no_room, pool);
    else
        case_on_second_thread(expect_no_room, pool);
}

/* With access = omp_atv_default, threads share one pool. */
CASE(default_access_value, .rule = RULE_INIT_TRAIT_DEFAULT)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(VALUE_DEFAULT));

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    case_on_second_thread(expect_no_room, pool);
}

static void exhaust_alone(void *pool)
{
    struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

    EXPECT_REFUSES(pool, POOL_BYTES - MOST_OF_POOL + 1, "this thread holds the rest of the pool");
    release(block);
    EXPECT_REFUSES(pool, POOL_BYTES + 1, "that is more than the whole pool");
}

static const enum constant narrow_scopes[] = { VALUE_THREAD, VALUE_PTEAM, VALUE_CGROUP };

/* The threads within one access scope never hold more than the pool's size together. */
CASE(limit_within_a_scope, .rule = RULE_POOL_SCOPE_LIMIT, .rows = { EACH(narrow_scopes) },
     .routines = EVERY_ROUTINE)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(ROW(narrow_scopes)));

    exhaust_alone(pool);
    case_on_second_thread(exhaust_alone, pool);
    if (ROW(narrow_scopes) == VALUE_THREAD || !case_has_real_teams())
        return;
    in_team(3, two_threads_ask_for_most, pool);
    if (ROW(narrow_scopes) == VALUE_CGROUP) {
        REQUIRE_SERVED(request(pool, MOST_OF_POOL));
        case_on_second_thread(expect_no_room, pool);
    }
}

static void expect_no_room_on_primary(void *pool)
{
    EXPECT_REFUSES(pool, MOST_OF_POOL, "this same thread took most of the pool before the region");
}

static const enum constant lasting_scopes[] = { VALUE_THREAD, VALUE_CGROUP };

/* A thread stays the same thread, in the same contention group, when it opens a region. */
CASE(limit_reaches_into_a_region, .rule = RULE_POOL_SCOPE_LIMIT, .rows = { EACH(lasting_scopes) },
     .vary = VARY_WORKER | VARY_NESTING, .settings = ONLY(SETTING_NO_MEMKIND))
{
    REQUIRE_WORKING_POOLS();
    case_require_real_teams();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(ROW(lasting_scopes)));

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    in_team(2, expect_no_room_on_primary, pool);
}

static void free_on_the_second_thread(void *pool)
{
    struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

    release(block);
    block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    case_turn_to(1);
    release(block);
    case_turn_to(0);
    EXPECT_SERVES(pool, MOST_OF_POOL, "a teammate has freed the block that filled the pool");
}

static const enum constant shared_scopes[] = { VALUE_PTEAM, VALUE_CGROUP };

/* A group's pool regains the room of a block, whichever of its threads frees that. */
CASE(scope_regains_its_room, .rule = RULE_POOL_RECLAIM, .rows = { EACH(shared_scopes) },
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    REQUIRE_WORKING_POOLS();
    case_require_real_teams();
    const unsigned mark = case_begin_control(RULE_FREE_OTHER_THREAD, "no block can change threads");

    in_team(2, free_on_the_second_thread, create_pool());
    case_end_control(mark);
    in_team(2, free_on_the_second_thread,
            create(POOL(POOL_BYTES), NULL_FB, ACCESS(ROW(shared_scopes))));
}

static void compare_two_threads(void *pool)
{
    struct block *block = REQUIRE_SERVED(request(pool, MOST_OF_POOL));

    case_turn_to(1);
    const bool separate = serves(pool, MOST_OF_POOL);

    case_turn_to(0);
    release(block);
    case_turn_to(1);
    REQUIRE_SERVES(pool, MOST_OF_POOL);
    case_note(separate ? "separate: each thread has a pool of its own"
                       : "shared: one counter for all threads");
}

/* Records whether access = thread gives each thread a pool of its own. */
CASE(pool_per_thread, .rule = RULE_POOL_SCOPE_SEPARATE)
{
    REQUIRE_WORKING_POOLS();
    in_team(2, compare_two_threads, create(POOL(POOL_BYTES), NULL_FB, ACCESS(VALUE_THREAD)));
}

static void free_what_another_obtained(void *pool)
{
    static const unsigned threads[][2] = { { 0, 1 }, { 1, 0 }, { 1, 2 }, { 2, 1 } };

    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        case_turn_to(threads[i][0]);
        struct block *block = EXPECT_SERVED(request(pool, MOST_OF_POOL), "the pool is empty");

        fill_ends(block);
        case_turn_to(threads[i][1]);
        release_with(block, i < 2 ? pool : NULL_HANDLE);
        case_turn_to(threads[i][0]);
        EXPECT_SERVES(pool, MOST_OF_POOL,
                      "another thread has freed the block that filled the pool");
    }
}

/* A pool regains the room of a block that one thread obtained and another freed. */
CASE(freed_by_another_thread, .rule = RULE_FREE_OTHER_THREAD, .rows = { EACH(zero_or_one_hop) },
     .routines = EVERY_ROUTINE, .also_expects = NO_HEAP_ERROR, .vary = VARY_SHARED,
     .vary_one_in = 7)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *allocator = chain_to(create_pool(), ROW(zero_or_one_hop));

    release_with(REQUIRE_SERVED(request(allocator, MOST_OF_POOL)), NULL_HANDLE);
    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    in_team(3, free_what_another_obtained, allocator);
}

/* A pool regains the room of a block that is freed after its thread has exited. */
CASE(freed_after_its_thread_ended, .rule = RULE_FREE_OTHER_THREAD, .settings = ONLY(SETTING_HBW),
     .also_expects = NO_LOST_ROOM)
{
    REQUIRE_WORKING_POOLS();
    struct handover handover = { .allocator = create(POOL(8 * KIB), NULL_FB) };

    case_on_posix_thread(obtain_and_fill, &handover);
    struct held_block source;

    if (!case_source_of(handover.block, &source))
        case_blocked(RULE_ALLOC_LIFETIME, "the block may have gone with its thread");
    release(handover.block);
    EXPECT_SERVES(handover.allocator, 5000, "the block of a thread that has exited is freed");
}

static void fail_here_and_ask_there(void *pool)
{
    for (unsigned thread = 0; thread < 2; thread++) {
        case_turn_to(thread);
        REQUIRE_SERVES(pool, MOST_OF_POOL);
    }
    for (unsigned thread = 0; thread < 2; thread++) {
        case_turn_to(thread);
        release(request(pool, thread == 0 ? POOL_BYTES + 64 : IMPOSSIBLE));
        case_turn_to(1 - thread);
        EXPECT_SERVES(pool, MOST_OF_POOL, "it did before another thread's request failed");
    }
}

/* A failed request on one thread does not make another thread's request fail. */
CASE(failure_spares_other_threads, .rule = RULE_FALLBACK_NOT_STICKY, .routines = EVERY_ROUTINE)
{
    REQUIRE_WORKING_POOLS();
    in_team(2, fail_here_and_ask_there, create_pool());
}

static void obtain_here_and_free_there(void *allocator)
{
    for (unsigned thread = 0; thread < 2; thread++) {
        struct block *blocks[8];

        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = REQUIRE_SERVED(request(allocator, i == 0 ? 60 * KIB : 100));
        case_turn_to(1 - thread);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            release(blocks[i]);
    }
}

static const struct route routes_for_frees[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(LARGE_POOL, NULL_FB) },
};

/* Blocks that one thread obtains and another frees do not leak. */
CASE(storage_returns_from_another_thread, .rule = RULE_FREE_RETURNS_STORAGE,
     .rows = { EACH(routes_for_frees) }, .also_expects = NO_LEAK)
{
    case_require_real_teams();
    in_team(2, obtain_here_and_free_there, create_route(ROW(routes_for_frees)));
    EXPECT_NO_GROWTH(2);
}

static const size_t consumed_sizes[] = { 12 * KIB, 3000, 200 };

static void obtain_for_a_consumer(void *size)
{
    struct block *blocks[16];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = REQUIRE_SERVED(request(DEFAULT_MEM, *(const size_t *)size));
    case_turn_to(1);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        release(blocks[i]);
}

/* A thread that only ever frees does not hoard the blocks. */
CASE(storage_returns_from_a_consumer, .rule = RULE_FREE_RETURNS_STORAGE,
     .rows = { EACH(consumed_sizes) }, .also_expects = NO_LEAK,
     .settings = ONLY(SETTING_NO_MEMKIND))
{
    size_t size = ROW(consumed_sizes);

    case_require_real_teams();
    in_team(2, obtain_for_a_consumer, &size);
    EXPECT_NO_GROWTH(16);
}

static const struct route routes_for_threads[] = {
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(NO_TRAIT) },
    { CREATED(LARGE_POOL, NULL_FB) },
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },
};

/* A block stays allocated, and keeps its bytes, after the thread that obtained it has exited. */
CASE(block_outlives_its_thread, .rule = RULE_ALLOC_LIFETIME, .rows = { EACH(routes_for_threads) },
     .routines = EVERY_ROUTINE, .reproducer = "block_lifetime.c", .also_expects = NO_HEAP_ERROR)
{
    struct handover handover = { .allocator = create_route(ROW(routes_for_threads)) };

    case_on_posix_thread(obtain_and_fill, &handover);
    struct block *block = handover.block;

    case_given("the block came from a POSIX thread that has exited");
    EXPECT_STILL_HELD(block, "it has not been freed");
    case_on_posix_thread(obtain_and_fill, &handover);
    for (int i = 0; i < 8; i++)
        fill(request(handover.allocator, 5000));
    EXPECT_INTACT(block, "it has not been freed");
    release(block);
}

/* The same holds for tiny and for large blocks, which may come from another layer. */
CASE(any_size_outlives_its_thread, .rule = RULE_ALLOC_LIFETIME, .reproducer = "block_lifetime.c")
{
    case_given("the block came from a POSIX thread that has exited");
    case_expect_lasting_blocks();
}

static const enum constant wide_scopes[] = { VALUE_DEVICE, VALUE_MEMSPACE, VALUE_ALL };

/* With access = device, memspace or all, the threads of a team share the blocks and one pool. */
CASE(access_values_of_6_0, .rule = RULE_ACCESS_DEVICE, .rows = { EACH(wide_scopes) },
     .also_expects = NO_CRASH_IN_CREATION)
{
    REQUIRE_WORKING_POOLS();
    require_room_for_three(create_pool());
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(ROW(wide_scopes)));

    in_team(3, pass_blocks_around, pool);
    in_team(3, two_threads_ask_for_most, pool);
}

static void replace_what_another_thread_used(void *unused)
{
    (void)unused;
    for (int round = 0; round < 3; round++) {
        struct allocator *earlier = create(POOL(4 * KIB), NULL_FB);

        case_turn_to(1);
        release(request(earlier, 100));
        case_turn_to(0);
        destroy(earlier);

        struct allocator *later = create(ALIGNMENT(4 * KIB), NULL_FB);

        case_turn_to(1);
        for (int i = 0; i < 3; i++)
            EXPECT_ALIGNED(EXPECT_SERVED(request(later, 5000), "only its predecessor had a pool"),
                           4 * KIB, "its predecessor's traits went with it");
        case_release_all();
        case_turn_to(0);
        destroy(later);
    }
}

/* A new allocator has its own traits, also for a thread that used the one whose place it took. */
CASE(successor_is_new_to_every_thread, .rule = RULE_INIT_INDEPENDENT)
{
    struct allocator *control = create(ALIGNMENT(4 * KIB), NULL_FB);

    REQUIRE_ALLOC_ALIGNMENT(control, 4 * KIB);
    REQUIRE_SERVES(control, 5000);
    in_team(2, replace_what_another_thread_used, NULL);
}

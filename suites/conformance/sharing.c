/* Threads that take turns with an allocator: access, sync_hint and whose pool it is. */
#include "suites/conformance/common.h"

#define ACCESS(value) NAMED(KEY_ACCESS, value)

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

CASE(all_threads_use_a_block, .rule = RULE_ACCESS_ALL, .vary = VARY_SOURCE, .rows = { TIMES(2) },
     .vary_one_in = 2, .also_expects = WATCH_OVERLAP)
{
    expect_team_to_share(row.number == 0 ? create(ACCESS(VALUE_ALL), NULL_FB) : create(NULL_FB));
}

static void obtain_and_fill(void *argument)
{
    void **both = argument;

    both[1] = REQUIRE_SERVED(request(both[0], 5000));
    EXPECT_BACKED(both[1]);
    fill(both[1]);
}

CASE(block_outlives_its_region, .rule = RULE_ACCESS_ALL, .routines = EVERY_ROUTINE,
     .rows = { TIMES(2) }, .also_expects = WATCH_OVERLAP)
{
    void *both[2] = { row.number == 0 ? create(ACCESS(VALUE_ALL)) : DEFAULT_MEM };

    case_on_second_thread(obtain_and_fill, both);
    fill(request(both[0], 5000));
    EXPECT_INTACT(both[1], "every thread may use it");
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

CASE(scope_uses_a_block, .rule = RULE_ACCESS_SCOPED, .routines = EVERY_ROUTINE,
     .rows = { TIMES(6) }, .also_expects = WATCH_OVERLAP)
{
    static const enum constant values[] = { VALUE_CGROUP, VALUE_PTEAM, VALUE_THREAD };
    const unsigned scope = row.number % 3;
    struct allocator *allocator =
        row.number < 3 ? create(ACCESS(values[scope])) : case_predefined(ALLOCATOR_CGROUP + scope);

    require_room_for_three(row.number < 3 ? DEFAULT_MEM : allocator);
    use_alone(allocator);
    if (values[scope] == VALUE_THREAD) {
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

CASE(scope_frees_a_block, .rule = RULE_ACCESS_SCOPED, .rows = { TIMES(2) },
     .also_expects = WATCH_RELEASE)
{
    case_require_real_teams();
    const unsigned mark = case_begin_control("no block can change threads: see free.other-thread");

    in_team(2, free_for_a_teammate, DEFAULT_MEM);
    case_end_control(mark);
    in_team(2, free_for_a_teammate, create(ACCESS(row.number == 0 ? VALUE_CGROUP : VALUE_PTEAM)));
    EXPECT_SURVIVAL();
}

CASE(serialized_threads_take_turns, .rule = RULE_SYNC_RESTRICTED, .also_expects = WATCH_BLOCKS)
{
    require_room_for_three(create_pool());
    in_team(3, pass_blocks_around,
            create(NAMED(KEY_SYNC_HINT, VALUE_SERIALIZED), POOL(POOL_BYTES), NULL_FB));
}

CASE(restricted_allocator_works, .rule = RULE_SYNC_RESTRICTED, .routines = EVERY_ROUTINE,
     .rows = { TIMES(2) }, .vary = VARY_THREAD, .also_expects = WATCH_BLOCKS)
{
    const enum constant hint = row.number == 0 ? VALUE_PRIVATE : VALUE_SERIALIZED;

    REQUIRE_WORKING_POOLS();
    require_room_for_three(create_pool());
    struct allocator *pool = create(NAMED(KEY_SYNC_HINT, hint), POOL(POOL_BYTES), NULL_FB);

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

CASE(one_pool_for_all, .rule = RULE_POOL_SHARED_ALL, .vary = VARY_SHARED, .rows = { TIMES(2) },
     .vary_one_in = 4, .routines = EVERY_ROUTINE)
{
    REQUIRE_WORKING_POOLS();
    in_team(3, two_threads_ask_for_most,
            row.number == 0 ? create(POOL(POOL_BYTES), NULL_FB, ACCESS(VALUE_ALL)) : create_pool());
}

CASE(one_pool_for_serialized_threads, .rule = RULE_POOL_SHARED_ALL)
{
    REQUIRE_WORKING_POOLS();
    in_team(3, two_threads_ask_for_most,
            create(POOL(POOL_BYTES), NULL_FB, NAMED(KEY_SYNC_HINT, VALUE_SERIALIZED)));
}

static void expect_no_room(void *pool)
{
    EXPECT_REFUSES(pool, MOST_OF_POOL, "the initial thread holds most of the same pool");
}

CASE(one_pool_beyond_the_team, .rule = RULE_POOL_SHARED_ALL, .rows = { TIMES(2) })
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(VALUE_ALL));

    REQUIRE_SERVED(request(pool, MOST_OF_POOL));
    (row.number == 0 ? case_on_second_thread : case_on_passing_thread)(expect_no_room, pool);
}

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

CASE(limit_within_a_scope, .rule = RULE_POOL_SCOPE_LIMIT, .routines = EVERY_ROUTINE,
     .rows = { TIMES(3) })
{
    static const enum constant values[] = { VALUE_THREAD, VALUE_PTEAM, VALUE_CGROUP };

    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(values[row.number]));

    exhaust_alone(pool);
    case_on_second_thread(exhaust_alone, pool);
    if (values[row.number] == VALUE_THREAD || !case_has_real_teams())
        return;
    in_team(3, two_threads_ask_for_most, pool);
    if (values[row.number] == VALUE_CGROUP) {
        REQUIRE_SERVED(request(pool, MOST_OF_POOL));
        case_on_second_thread(expect_no_room, pool);
    }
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

CASE(freed_by_another_thread, .rule = RULE_FREE_OTHER_THREAD, .routines = EVERY_ROUTINE,
     .vary = VARY_SHARED, .rows = { TIMES(2) }, .vary_one_in = 7, .also_expects = WATCH_BLOCKS)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *allocator = chain_to(create_pool(), row.number);

    release_with(REQUIRE_SERVED(request(allocator, MOST_OF_POOL)), NULL_HANDLE);
    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    REQUIRE_SERVES(allocator, MOST_OF_POOL);
    in_team(3, free_what_another_obtained, allocator);
}

CASE(freed_after_its_thread_ended, .rule = RULE_FREE_OTHER_THREAD, .also_expects = WATCH_ROOM,
     .settings = ONLY(SETTING_HBW))
{
    REQUIRE_WORKING_POOLS();
    void *both[2] = { create(POOL(8 * KIB), NULL_FB) };

    case_on_passing_thread(obtain_and_fill, both);
    struct held_block source;

    if (!case_source_of(both[1], &source))
        case_skip("the block may have gone with its thread: see alloc.lifetime");
    release(both[1]);
    EXPECT_SERVES(both[0], 5000, "the block of a thread that has exited is freed");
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

CASE(storage_returns_from_another_thread, .rule = RULE_FREE_RETURNS_STORAGE, .rows = { TIMES(2) },
     .also_expects = WATCH_GROWTH)
{
    case_require_real_teams();
    case_balance_over(2);
    in_team(2, obtain_here_and_free_there, row.number == 0 ? DEFAULT_MEM : route(1));
}

CASE(block_outlives_its_thread, .rule = RULE_ALLOC_LIFETIME, .routines = EVERY_ROUTINE,
     .rows = { TIMES(4) }, .also_expects = WATCH_BLOCKS, .reproducer = "block_lifetime.c")
{
    void *both[2] = { row.number == 0 ? DEFAULT_MEM : route(row.number - 1) };

    case_on_passing_thread(obtain_and_fill, both);
    struct block *block = both[1];

    case_given("the block came from a POSIX thread that has exited");
    EXPECT_STILL_HELD(block, "it has not been freed");
    case_on_passing_thread(obtain_and_fill, both);
    for (int i = 0; i < 8; i++)
        fill(request(both[0], 5000));
    EXPECT_INTACT(block, "it has not been freed");
    release(block);
}

CASE(access_values_of_6_0, .rule = RULE_ACCESS_DEVICE, .rows = { TIMES(3) },
     .also_expects = WATCH_CREATION)
{
    static const enum constant values[] = { VALUE_DEVICE, VALUE_MEMSPACE, VALUE_ALL };

    REQUIRE_WORKING_POOLS();
    require_room_for_three(create_pool());
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ACCESS(values[row.number]));

    in_team(3, pass_blocks_around, pool);
    in_team(3, two_threads_ask_for_most, pool);
}

/* Threads that use one allocator at the same instant. */
#include "suites/conformance/common.h"

#include <stdatomic.h>
#include <string.h>

enum { RACERS = 3, LIVE_BLOCKS = 4, TAGGED_BYTES = 64, FILL_SIZE = 1024, FILL_ROUNDS = 6 };

struct race_state {
    struct allocator *allocator;
    int rounds;
    size_t size; /* The smallest that is asked for. */
    atomic_size_t held;
    atomic_uint refusals, clashes, successes, finished;
};

static struct race_state race_on(struct allocator *allocator, int rounds)
{
    return (struct race_state){ .allocator = allocator,
                                .rounds = case_under_valgrind() ? 20 : rounds };
}

static void tag_and_verify(unsigned thread, void *argument)
{
    struct race_state *state = argument;
    unsigned char *blocks[LIVE_BLOCKS] = { 0 };
    unsigned char tag[TAGGED_BYTES];

    for (int round = 0; round < state->rounds + LIVE_BLOCKS; round++) {
        const unsigned slot = (unsigned)round % LIVE_BLOCKS;

        memset(tag, (int)(1 + thread * LIVE_BLOCKS + slot), sizeof tag);
        if (blocks[slot]) {
            if (memcmp(blocks[slot], tag, sizeof tag) != 0)
                state->clashes++;
            case_race_release(blocks[slot], state->allocator);
        }
        if (round >= state->rounds)
            continue;
        blocks[slot] = case_race_request(state->allocator, state->size << round % 3);
        if (blocks[slot])
            memcpy(blocks[slot], tag, sizeof tag);
        else
            state->refusals++;
    }
}

static void require_room_for_racers(struct allocator *allocator, size_t size)
{
    struct block *blocks[2 * RACERS * LIVE_BLOCKS];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = REQUIRE_SERVED(request(allocator, 4 * size));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        release(blocks[i]);
}

static void expect_orderly_race(struct allocator *allocator, size_t size, int rounds)
{
    struct race_state state = race_on(allocator, rounds);

    state.size = size;
    require_room_for_racers(allocator, size);
    race(RACERS, tag_and_verify, &state);
    EXPECT(state.clashes == 0, "blocks that threads obtain at once keep their bytes",
           "some were overwritten");
    EXPECT(state.refusals == 0, "threads that ask at once are served, as one thread was",
           "some requests gave NULL");
}

static const struct route shared_routes[] = {
    { CREATED(NO_TRAIT, NULL_FB) },
    { CREATED(SYNC_HINT(VALUE_CONTENDED), NULL_FB) },
    { CREATED(SYNC_HINT(VALUE_UNCONTENDED), NULL_FB) },
    { PREDEFINED(ALLOCATOR_DEFAULT) },
    { CREATED(NULL_FB), .hops = 1 },
};

/* Threads that request and free at once are all served, and never get the same memory. */
CASE(blocks_stay_apart, .rule = RULE_SYNC_CONCURRENT, .rows = { EACH(shared_routes) },
     .routines = EVERY_ROUTINE, .reproducer = "concurrent_requests.c",
     .also_expects = NO_HEAP_ERROR)
{
    const int rounds = case_routine() == ROUTINE_ALLOC ? 1500 : 200;

    expect_orderly_race(create_route(ROW(shared_routes)), TAGGED_BYTES, rounds);
}

/* Threads that request and free large blocks at once never get the same memory. */
CASE(large_blocks_stay_apart, .rule = RULE_SYNC_CONCURRENT, .settings = ONLY(SETTING_NO_MEMKIND),
     .reproducer = "concurrent_requests.c", .also_expects = NO_HEAP_ERROR)
{
    expect_orderly_race(DEFAULT_MEM, 128 * KIB, 200);
}

static const enum constant allocators_of_other_spaces[] = {
    ALLOCATOR_LARGE_CAP,
    ALLOCATOR_CONST,
    ALLOCATOR_HIGH_BW,
    ALLOCATOR_LOW_LAT,
};

/* Threads that use the predefined allocator of another space at once never get the same memory. */
CASE(blocks_of_other_spaces_stay_apart, .rule = RULE_SYNC_CONCURRENT,
     .rows = { EACH(allocators_of_other_spaces) }, .settings = ONLY(SETTING_HBW),
     .reproducer = "concurrent_requests.c", .also_expects = NO_HEAP_ERROR)
{
    const enum constant name = ROW(allocators_of_other_spaces);

    if (name != ALLOCATOR_CONST) /* The race writes to its blocks. */
        expect_orderly_race(case_predefined(name), TAGGED_BYTES, 300);
}

static void expect_pool_to_keep_count(struct omp_trait hint)
{
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(hint, POOL(POOL_BYTES), NULL_FB);
    const size_t size = nearly_largest_fit(pool);

    require_room_for_racers(pool, TAGGED_BYTES);
    REQUIRE_SERVES(pool, size);
    expect_orderly_race(pool, TAGGED_BYTES, 3000);
    EXPECT_SERVES(pool, size, "it fitted before the race, and every block is freed");
    EXPECT_REFUSES(pool, POOL_BYTES + 1, "that is more than the whole pool");
}

static const struct omp_trait sharing_hints[] = {
    NO_TRAIT,
    SYNC_HINT(VALUE_CONTENDED),
    SYNC_HINT(VALUE_UNCONTENDED),
};

/* After threads have requested and freed at once, a pool has neither lost nor gained room. */
CASE(pool_keeps_count, .rule = RULE_SYNC_CONCURRENT, .rows = { EACH(sharing_hints) },
     .reproducer = "concurrent_requests.c", .also_expects = NO_HEAP_ERROR)
{
    expect_pool_to_keep_count(ROW(sharing_hints));
}

/* A pool regains the room of every block, even of those that threads free at once. */
CASE(racing_frees_all_count, .rule = RULE_POOL_RECLAIM, .reproducer = "concurrent_requests.c",
     .also_expects = NO_LOST_ROOM)
{
    expect_pool_to_keep_count((struct omp_trait)NO_TRAIT);
}

/* `held` grows after a block is obtained and shrinks before it is freed, so it never overstates. */
static void *request_counted(struct race_state *state, size_t size)
{
    void *block = case_race_request(state->allocator, size);

    if (block && atomic_fetch_add(&state->held, size) + size > POOL_BYTES)
        state->clashes++;
    if (block)
        state->successes++;
    return block;
}

static void release_counted(struct race_state *state, void *block, size_t size)
{
    state->held -= size;
    case_race_release(block, state->allocator);
}

static void fill_together(unsigned thread, void *argument)
{
    struct race_state *state = argument;
    const size_t size = thread == 0 ? FILL_SIZE : FILL_SIZE / 2;
    void *blocks[2 * POOL_BYTES / FILL_SIZE + 1];

    for (int round = 0; round < FILL_ROUNDS; round++) {
        size_t count = 0;

        while (count < COUNT_OF(blocks) && (blocks[count] = request_counted(state, size)))
            count++;
        case_race_barrier();
        while (count > 0)
            release_counted(state, blocks[--count], size);
        case_race_barrier();
    }
}

static void compete_for_the_last_room(unsigned thread, void *argument)
{
    struct race_state *state = argument;

    (void)thread;
    for (int round = 0; round < state->rounds && state->clashes == 0; round++) {
        void *block = request_counted(state, MOST_OF_POOL);

        /* Holding it for a moment lets another thread that slipped through be seen. */
        for (int wait = 0; block && wait < 200 && state->clashes == 0; wait++)
            continue;
        if (block)
            release_counted(state, block, MOST_OF_POOL);
    }
}

static const struct omp_trait limit_hints[] = { NO_TRAIT, SYNC_HINT(VALUE_UNCONTENDED) };

/* Whether they fill it with small blocks, or each ask for most of it. */
static const bool fills_the_pool[] = { true, false };

/* Threads that request at once never hold more than the pool's size together. */
CASE(limit_holds, .rule = RULE_POOL_RACE, .rows = { EACH(limit_hints), EACH(fills_the_pool) },
     .routines = EVERY_ROUTINE, .reproducer = "pool_race.c")
{
    const bool thorough = case_routine() == ROUTINE_ALLOC;

    if (!thorough && ROW(limit_hints).form != TRAIT_ABSENT)
        return;
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, ROW(limit_hints));
    struct race_state state = race_on(pool, thorough ? 6000 : 400);

    race(RACERS, ROW(fills_the_pool) ? fill_together : compete_for_the_last_room, &state);
    if (state.successes == 0)
        case_skip("no request of the race was served");
    EXPECT(state.clashes == 0, "racing threads never hold more than the pool's size together",
           "they did");
}

static void ask_for_little_or_too_much(unsigned thread, void *argument)
{
    struct race_state *state = argument;

    if (thread > 0) {
        for (int round = 0; round < state->rounds && state->refusals == 0; round++)
            if (case_race_request(state->allocator, 2 * MIB))
                break;
        state->finished++;
        return;
    }
    for (int round = 0; round < 4 * state->rounds && state->finished < RACERS - 1; round++) {
        void *block = case_race_request(state->allocator, 64);

        if (!block) {
            state->refusals++;
            return;
        }
        case_race_release(block, state->allocator);
    }
}

/* Requests that a pool refuses do not, even for a moment, take the room from one that fits. */
CASE(refusals_do_not_crowd_out, .rule = RULE_POOL_USABLE, .reproducer = "crowded_out.c")
{
    REQUIRE_WORKING_POOLS();
    struct race_state state = race_on(create(POOL(MIB), NULL_FB), 60000);

    REQUIRE_SERVES(state.allocator, 64);
    case_given("two threads keep asking it for 2 MiB, and are refused");
    race(RACERS, ask_for_little_or_too_much, &state);
    EXPECT(state.refusals == 0, "a third thread gets 64 bytes, because the pool is empty", "NULL");
}

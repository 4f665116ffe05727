/* Races whose window is a few instructions wide: one call is stopped halfway for another. */
#include "suites/conformance/common.h"

#define ONE_SETTING .settings = ONLY(SETTING_NO_MEMKIND)

/* How many of the subject's instructions in a call are looked at. */
enum { REACH = 512 };

static const struct omp_trait hints[] = { NO_TRAIT, SYNC_HINT(VALUE_UNCONTENDED) };

static struct allocator *create_shared_pool(size_t size, struct omp_trait hint)
{
    REQUIRE_WORKING_POOLS();
    return create(POOL(size), NULL_FB, hint);
}

struct pair {
    struct allocator *pool;
    void *blocks[2];
    void *seeds[2]; /* Small blocks that are still to grow. */
};

static void ask_for_most(unsigned thread, void *argument)
{
    struct pair *pair = argument;

    pair->blocks[thread] = case_race_request(pair->pool, MOST_OF_POOL);
}

static void grow_to_most(unsigned thread, void *argument)
{
    struct pair *pair = argument;

    pair->blocks[thread] = case_race_resize(pair->seeds[thread], MOST_OF_POOL, pair->pool);
    if (pair->blocks[thread])
        pair->seeds[thread] = NULL;
}

/*
 * Bisects for the instruction that charges the pool. Until then the other thread wins, and just
 * before it an earlier test for room is stale.
 */
static void expect_one_winner(struct allocator *pool, bool by_growing)
{
    unsigned before_charge = 0, after_charge = REACH;

    while (after_charge - before_charge > 1) {
        const unsigned stop = (before_charge + after_charge) / 2;
        struct pair pair = { .pool = pool };

        case_calling("omp_alloc");
        for (size_t i = 0; by_growing && i < COUNT_OF(pair.seeds); i++)
            pair.seeds[i] = case_race_request(pool, 2 * MODEST);
        interleave(stop, stop, by_growing ? grow_to_most : ask_for_most, &pair);
        EXPECT(!pair.blocks[0] || !pair.blocks[1],
               "racing threads never hold more than the pool's size together", "they did");
        *(pair.blocks[1] ? &before_charge : &after_charge) = stop;
        case_calling("omp_free");
        for (size_t i = 0; i < COUNT_OF(pair.blocks); i++)
            if (pair.blocks[i] || pair.seeds[i])
                case_race_release(pair.blocks[i] ? pair.blocks[i] : pair.seeds[i], pool);
        case_returned();
    }
}

/* When two threads ask for the last room in a pool, only one of them gets it. */
CASE(last_room_goes_to_one, .rule = RULE_POOL_RACE, .rows = { EACH(hints) }, ONE_SETTING,
     .reproducer = "pool_race.c")
{
    struct allocator *pool = create_shared_pool(POOL_BYTES, ROW(hints));

    REQUIRE_SERVES(pool, MOST_OF_POOL);
    expect_one_winner(pool, false);
}

/* When two blocks grow into the last room in a pool, only one of them gets it. */
CASE(last_room_goes_to_one_resize, .rule = RULE_POOL_RACE, NEEDS_REALLOC, ONE_SETTING,
     .reproducer = "resizing_race.c")
{
    struct allocator *pool = create_shared_pool(POOL_BYTES, hints[0]);
    struct block *first = REQUIRE_SERVED(request(pool, 2 * MODEST));
    struct block *second = REQUIRE_SERVED(request(pool, 2 * MODEST));

    REQUIRE_SERVED(resize(first, MOST_OF_POOL, pool, pool));
    if (resize(second, MOST_OF_POOL, pool, pool))
        case_blocked(RULE_POOL_LIMIT, "blocks grow past the pool even without a race");
    release_all();
    expect_one_winner(pool, true);
}

struct live_blocks {
    struct allocator *pool;
    void *own; /* Thread 0 obtains it, or frees it if it is there. */
    void *blocks[REACH];
    size_t count;
};

static void free_one_of(struct live_blocks *live)
{
    if (live->count > 0)
        case_race_release(live->blocks[--live->count], live->pool);
}

static void change_the_count(unsigned thread, void *argument)
{
    struct live_blocks *live = argument;

    if (thread == 1) {
        free_one_of(live);
    } else if (live->own) {
        case_race_release(live->own, live->pool);
        live->own = NULL;
    } else {
        live->own = case_race_request(live->pool, MODEST);
    }
}

/*
 * A pool regains the room of blocks that one thread frees in the middle of another's call. A call
 * that reads the count and then writes it wipes out the refunds in between.
 */
CASE(no_refund_is_lost, .rule = RULE_SYNC_CONCURRENT, .rows = { EACH(hints) }, ONE_SETTING,
     .reproducer = "concurrent_requests.c", .also_expects = NO_HEAP_ERROR)
{
    struct live_blocks live = { .pool = create_shared_pool(MIB, ROW(hints)) };
    const size_t largest = largest_fit(live.pool, MIB);
    const size_t fit = largest > MODEST ? largest - MODEST / 2 : MODEST;

    REQUIRE_SERVES(live.pool, fit);
    do {
        case_calling("omp_alloc or omp_free");
        while (live.count < REACH &&
               (live.blocks[live.count] = case_race_request(live.pool, MODEST)))
            live.count++;
        free_one_of(&live);
        interleave(0, REACH, change_the_count, &live);
    } while (live.own);
    case_calling("omp_free");
    while (live.count > 0)
        free_one_of(&live);
    EXPECT_SERVES(live.pool, fit, "it fitted before the race, and every block is freed");
}

struct succession {
    struct allocator *allocator;
    size_t size;
    bool by_growing;
    unsigned char *old, *grown;
    unsigned char *heir; /* The first of the other thread's blocks that is where the old one was. */
    void
        *others[REACH]; /* They are kept for now, or a cache would serve the same one every time. */
    size_t count;
};

static void leave_or_inherit(unsigned thread, void *argument)
{
    struct succession *state = argument;

    if (thread == 0 && state->by_growing)
        state->grown = case_race_resize(state->old, 3 * state->size, state->allocator);
    else if (thread == 0)
        case_race_release(state->old, state->allocator);
    if (thread == 0 || state->heir)
        return;

    unsigned char *block = case_race_request(state->allocator, state->size);
    const uintptr_t start = (uintptr_t)block, old = (uintptr_t)state->old;

    if (block && start < old + state->size && old < start + state->size) {
        block[0] = block[state->size / 2] = block[state->size - 1] = 1;
        state->heir = block;
    } else if (block && state->count < REACH && state->count * state->size < 128 * MIB) {
        state->others[state->count++] = block;
    } else if (block) {
        case_race_release(block, state->allocator);
    }
}

static void expect_heir_unharmed(size_t size, bool by_growing)
{
    struct succession state = { .allocator = DEFAULT_MEM, .size = size, .by_growing = by_growing };

    REQUIRE_SERVES(DEFAULT_MEM, size);
    case_require_blocks_to_outlast_a_team();
    case_calling("omp_alloc");
    state.old = case_race_request(DEFAULT_MEM, size);
    if (!state.old)
        case_skip("default memory refuses %zu bytes", size);
    interleave(0, REACH, leave_or_inherit, &state);
    case_calling("omp_free");
    if (by_growing)
        case_race_release(state.grown ? state.grown : state.old, DEFAULT_MEM);
    EXPECT(!state.heir || (state.heir[0] & state.heir[size / 2] & state.heir[size - 1]) == 1,
           "a block keeps its bytes, though its memory was another's a moment ago",
           "they are lost");
    case_calling("omp_free");
    if (state.heir)
        case_race_release(state.heir, DEFAULT_MEM);
    while (state.count > 0)
        case_race_release(state.others[--state.count], DEFAULT_MEM);
    case_returned();
}

static const size_t freed_sizes[] = {
    3000, 40 * KIB, 600 * KIB, 3 * MIB, 20 * MIB + KIB, 40 * MIB
};

/* Once another thread can get a freed block's memory, omp_free leaves it and its records alone. */
CASE(freed_memory_is_let_go_last, .rule = RULE_SYNC_CONCURRENT, .rows = { EACH(freed_sizes) },
     ONE_SETTING, .reproducer = "reuse_race.c")
{
    expect_heir_unharmed(ROW(freed_sizes), false);
}

static const size_t moved_sizes[] = { 600 * KIB, 3 * MIB };

/* The same holds for the memory that a growing block leaves. */
CASE(outgrown_memory_is_let_go_last, .rule = RULE_SYNC_CONCURRENT, .rows = { EACH(moved_sizes) },
     NEEDS_REALLOC, ONE_SETTING, .reproducer = "reuse_race.c")
{
    expect_heir_unharmed(ROW(moved_sizes), true);
}

/* Threads that use one allocator at the same instant. */
#include "suites/conformance/common.h"

#include <stdatomic.h>
#include <string.h>

enum { RACERS = 3, LIVE_BLOCKS = 4, TAGGED_BYTES = 64, FILL_SIZE = 1024, FILL_ROUNDS = 6 };

struct contest {
    struct allocator *allocator;
    int rounds;
    size_t size; /* The smallest that is asked for. */
    atomic_size_t held;
    atomic_uint refusals, clashes, successes, finished;
};

static struct contest contest_on(struct allocator *allocator, int rounds)
{
    return (struct contest){ .allocator = allocator,
                             .rounds = case_under_valgrind() ? 20 : rounds };
}

static void tag_and_verify(unsigned thread, void *argument)
{
    struct contest *contest = argument;
    unsigned char *blocks[LIVE_BLOCKS] = { 0 };
    unsigned char tag[TAGGED_BYTES];

    for (int round = 0; round < contest->rounds + LIVE_BLOCKS; round++) {
        const unsigned slot = (unsigned)round % LIVE_BLOCKS;

        memset(tag, (int)(1 + thread * LIVE_BLOCKS + slot), sizeof tag);
        if (blocks[slot]) {
            if (memcmp(blocks[slot], tag, sizeof tag) != 0)
                contest->clashes++;
            case_race_release(blocks[slot], contest->allocator);
        }
        if (round >= contest->rounds)
            continue;
        blocks[slot] = case_race_request(contest->allocator, contest->size << round % 3);
        if (blocks[slot])
            memcpy(blocks[slot], tag, sizeof tag);
        else
            contest->refusals++;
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
    struct contest contest = contest_on(allocator, rounds);

    contest.size = size;
    require_room_for_racers(allocator, size);
    race(RACERS, tag_and_verify, &contest);
    EXPECT(contest.clashes == 0, "blocks that threads obtain at once keep their bytes",
           "some were overwritten");
    EXPECT(contest.refusals == 0, "threads that ask at once are served, as one thread was",
           "some requests gave NULL");
}

CASE(blocks_stay_apart, .rule = RULE_SYNC_CONCURRENT, .routines = EVERY_ROUTINE,
     .rows = { TIMES(5) }, .also_expects = WATCH_BLOCKS, .reproducer = "concurrent_requests.c")
{
    const struct omp_traits hints = TRAITS(NO_TRAIT, NAMED(KEY_SYNC_HINT, VALUE_CONTENDED),
                                           NAMED(KEY_SYNC_HINT, VALUE_UNCONTENDED));
    const int rounds = case_routine() == ROUTINE_ALLOC ? 1500 : 200;

    if (row.number < 3)
        expect_orderly_race(create(hints.at[row.number], NULL_FB), TAGGED_BYTES, rounds);
    else
        expect_orderly_race(row.number == 3 ? DEFAULT_MEM : chain_to(create(NULL_FB), 1),
                            TAGGED_BYTES, rounds);
}

CASE(large_blocks_stay_apart, .rule = RULE_SYNC_CONCURRENT, .also_expects = WATCH_BLOCKS,
     .settings = ONLY(SETTING_NO_MEMKIND), .reproducer = "concurrent_requests.c")
{
    expect_orderly_race(DEFAULT_MEM, 128 * KIB, 200);
}

CASE(blocks_of_other_spaces_stay_apart, .rule = RULE_SYNC_CONCURRENT,
     .rows = { TIMES(SPACE_COUNT - 1) }, .also_expects = WATCH_BLOCKS,
     .settings = ONLY(SETTING_HBW), .reproducer = "concurrent_requests.c")
{
    if (ALLOCATOR_LARGE_CAP + row.number != ALLOCATOR_CONST)
        expect_orderly_race(nth_predefined(1 + row.number), TAGGED_BYTES, 300);
}

static void expect_pool_to_keep_count(unsigned point)
{
    const struct omp_traits hints = TRAITS(NO_TRAIT, NAMED(KEY_SYNC_HINT, VALUE_CONTENDED),
                                           NAMED(KEY_SYNC_HINT, VALUE_UNCONTENDED));

    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(hints.at[point], POOL(POOL_BYTES), NULL_FB);
    const size_t size = tight_fit(pool);

    require_room_for_racers(pool, TAGGED_BYTES);
    REQUIRE_SERVES(pool, size);
    expect_orderly_race(pool, TAGGED_BYTES, 3000);
    EXPECT_SERVES(pool, size, "it fitted before the race, and every block is freed");
    EXPECT_REFUSES(pool, POOL_BYTES + 1, "that is more than the whole pool");
}

CASE(pool_keeps_count, .rule = RULE_SYNC_CONCURRENT, .rows = { TIMES(3) },
     .also_expects = WATCH_BLOCKS, .reproducer = "concurrent_requests.c")
{
    expect_pool_to_keep_count(row.number);
}

CASE(racing_frees_all_count, .rule = RULE_POOL_RECLAIM, .also_expects = WATCH_ROOM,
     .reproducer = "concurrent_requests.c")
{
    expect_pool_to_keep_count(0);
}

/* `held` grows after a block is obtained and shrinks before it is freed, so it never overstates. */
static void *request_counted(struct contest *contest, size_t size)
{
    void *block = case_race_request(contest->allocator, size);

    if (block && atomic_fetch_add(&contest->held, size) + size > POOL_BYTES)
        contest->clashes++;
    if (block)
        contest->successes++;
    return block;
}

static void release_counted(struct contest *contest, void *block, size_t size)
{
    contest->held -= size;
    case_race_release(block, contest->allocator);
}

static void fill_together(unsigned thread, void *argument)
{
    struct contest *contest = argument;
    const size_t size = thread == 0 ? FILL_SIZE : FILL_SIZE / 2;
    void *blocks[2 * POOL_BYTES / FILL_SIZE + 1];

    for (int round = 0; round < FILL_ROUNDS; round++) {
        size_t count = 0;

        while (count < COUNT_OF(blocks) && (blocks[count] = request_counted(contest, size)))
            count++;
        case_race_barrier();
        while (count > 0)
            release_counted(contest, blocks[--count], size);
        case_race_barrier();
    }
}

static void fight_for_the_last_room(unsigned thread, void *argument)
{
    struct contest *contest = argument;

    (void)thread;
    for (int round = 0; round < contest->rounds && contest->clashes == 0; round++) {
        void *block = request_counted(contest, MOST_OF_POOL);

        /* Holding it for a moment lets a rival that slipped through be seen. */
        for (int wait = 0; block && wait < 200 && contest->clashes == 0; wait++)
            continue;
        if (block)
            release_counted(contest, block, MOST_OF_POOL);
    }
}

CASE(limit_holds, .rule = RULE_POOL_RACE, .routines = EVERY_ROUTINE, .rows = { TIMES(4) },
     .reproducer = "pool_race.c")
{
    const struct omp_traits hints = TRAITS(NO_TRAIT, NAMED(KEY_SYNC_HINT, VALUE_UNCONTENDED));
    const bool thorough = case_routine() == ROUTINE_ALLOC;

    if (!thorough && row.number >= 2)
        return;
    REQUIRE_WORKING_POOLS();
    struct allocator *pool = create(POOL(POOL_BYTES), NULL_FB, hints.at[row.number / 2]);
    struct contest contest = contest_on(pool, thorough ? 6000 : 400);

    race(RACERS, row.number % 2 ? fight_for_the_last_room : fill_together, &contest);
    if (contest.successes == 0)
        case_skip("no request of the race was served");
    EXPECT(contest.clashes == 0, "racing threads never hold more than the pool's size together",
           "they did");
}

static void ask_for_little_or_too_much(unsigned thread, void *argument)
{
    struct contest *contest = argument;

    if (thread > 0) {
        for (int round = 0; round < contest->rounds && contest->refusals == 0; round++)
            if (case_race_request(contest->allocator, 2 * MIB))
                break;
        contest->finished++;
        return;
    }
    for (int round = 0; round < 4 * contest->rounds && contest->finished < RACERS - 1; round++) {
        void *block = case_race_request(contest->allocator, 64);

        if (!block) {
            contest->refusals++;
            return;
        }
        case_race_release(block, contest->allocator);
    }
}

CASE(refusals_do_not_crowd_out, .rule = RULE_POOL_USABLE, .reproducer = "crowded_out.c")
{
    REQUIRE_WORKING_POOLS();
    struct contest contest = contest_on(create(POOL(MIB), NULL_FB), 60000);

    REQUIRE_SERVES(contest.allocator, 64);
    case_given("two threads keep asking it for 2 MiB, and are refused");
    race(RACERS, ask_for_little_or_too_much, &contest);
    EXPECT(contest.refusals == 0, "a third thread gets 64 bytes, because the pool is empty",
           "NULL");
}

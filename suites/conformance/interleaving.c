/* Races whose window is a few instructions wide: one call is stopped halfway for another. */
#include "suites/conformance/common.h"

#define ONE_SETTING .settings = ONLY(SETTING_NO_MEMKIND)

/* How many of the subject's instructions in a call are looked at. */
enum { REACH = 512 };

static struct allocator *create_shared_pool(size_t size, bool uncontended)
{
    const struct omp_traits hints = TRAITS(NO_TRAIT, NAMED(KEY_SYNC_HINT, VALUE_UNCONTENDED));

    REQUIRE_WORKING_POOLS();
    return create(POOL(size), NULL_FB, hints.at[uncontended]);
}

struct pair {
    struct allocator *pool;
    void *blocks[2];
};

static void ask_for_most(unsigned thread, void *argument)
{
    struct pair *pair = argument;

    pair->blocks[thread] = case_race_request(pair->pool, MOST_OF_POOL);
}

/* The rival wins until the pool is charged. Just before that, a test made earlier is stale. */
CASE(last_room_goes_to_one, .rule = RULE_POOL_RACE, .rows = { TIMES(2) }, ONE_SETTING,
     .reproducer = "pool_race.c")
{
    struct allocator *pool = create_shared_pool(POOL_BYTES, row.number == 1);
    unsigned before_charge = 0, after_charge = REACH;

    REQUIRE_SERVES(pool, MOST_OF_POOL);
    while (after_charge - before_charge > 1) {
        const unsigned stop = (before_charge + after_charge) / 2;
        struct pair pair = { .pool = pool };

        interleave(stop, stop, ask_for_most, &pair);
        EXPECT(!pair.blocks[0] || !pair.blocks[1],
               "racing threads never hold more than the pool's size together", "they did");
        *(pair.blocks[1] ? &before_charge : &after_charge) = stop;
        case_calling("omp_free");
        for (size_t i = 0; i < COUNT_OF(pair.blocks); i++)
            if (pair.blocks[i])
                case_race_release(pair.blocks[i], pool);
        case_returned();
    }
}

struct stock {
    struct allocator *pool;
    void *own; /* Thread 0 obtains it, or frees it if it is there. */
    void *blocks[REACH];
    size_t count;
};

static void free_from(struct stock *stock)
{
    if (stock->count > 0)
        case_race_release(stock->blocks[--stock->count], stock->pool);
}

static void change_the_count(unsigned thread, void *argument)
{
    struct stock *stock = argument;

    if (thread == 1) {
        free_from(stock);
    } else if (stock->own) {
        case_race_release(stock->own, stock->pool);
        stock->own = NULL;
    } else {
        stock->own = case_race_request(stock->pool, MODEST);
    }
}

/* A call that reads the count and then writes it wipes out the refunds in between. */
CASE(no_refund_is_lost, .rule = RULE_SYNC_CONCURRENT, .rows = { TIMES(2) }, ONE_SETTING,
     .also_expects = WATCH_BLOCKS, .reproducer = "concurrent_requests.c")
{
    struct stock stock = { .pool = create_shared_pool(MIB, row.number == 1) };
    const size_t largest = largest_fit(stock.pool, MIB);
    const size_t fit = largest > MODEST ? largest - MODEST / 2 : MODEST;

    REQUIRE_SERVES(stock.pool, fit);
    do {
        case_calling("omp_alloc or omp_free");
        while (stock.count < REACH &&
               (stock.blocks[stock.count] = case_race_request(stock.pool, MODEST)))
            stock.count++;
        free_from(&stock);
        interleave(0, REACH, change_the_count, &stock);
    } while (stock.own);
    case_calling("omp_free");
    while (stock.count > 0)
        free_from(&stock);
    EXPECT_SERVES(stock.pool, fit, "it fitted before the race, and every block is freed");
}

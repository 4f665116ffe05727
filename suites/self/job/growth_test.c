/* growth_measure, on a made-up subject. */
#include "harness/base/number.h"
#include "harness/job/growth.h"
#include "suites/self/unit.h"

#include <unistd.h>

struct made_up {
    size_t block_size;
    size_t blocks_max; /* It keeps one block in every round, until it has so many. */
    size_t rounds_left;
};

static struct holdings held;
static double seconds = 1000;

static struct holdings holdings(enum backend backend)
{
    return backend == BACKEND_MEMKIND ? held : (struct holdings){ 0 };
}

static bool play(size_t index, void *context)
{
    struct made_up *subject = context;

    (void)index;
    if (subject->rounds_left == 0)
        return false;
    subject->rounds_left--;
    if (held.blocks < subject->blocks_max)
        held = (struct holdings){ held.blocks + 1, held.bytes + subject->block_size };
    return true;
}

static struct growth measure(struct made_up subject, struct cache cache)
{
    const struct shim_control shim = { .holdings = holdings };
    struct time_limit first_half = time_limit_start(getpid(), seconds);

    held = (struct holdings){ 0 };
    return growth_measure(&(struct job_context){ .shim = &shim, .first_half = &first_half },
                          &(struct growth_rounds){ play, &subject, 1, cache });
}

UNIT_TEST(keeping_nothing_is_steady_after_one_round)
{
    const struct growth growth = measure((struct made_up){ 64, 0, SIZE_MAX }, CACHE_IN_A_CASE);

    CU_ASSERT_EQUAL(growth.kind, GROWTH_STEADY);
    CU_ASSERT_EQUAL(growth.rounds, 1);
}

UNIT_TEST(a_bounded_cache_is_steady)
{
    for (size_t blocks = 1; blocks <= 3000; blocks += 111)
        CU_ASSERT_EQUAL(measure((struct made_up){ 64, blocks, SIZE_MAX }, CACHE_IN_A_CASE).kind,
                        GROWTH_STEADY);
    CU_ASSERT_EQUAL(measure((struct made_up){ 8 * MIB, 256, SIZE_MAX }, CACHE_IN_A_CASE).kind,
                    GROWTH_STEADY);
}

UNIT_TEST(endless_growth_is_a_leak_of_its_size)
{
    static const size_t sizes[] = { 1, 4 * KIB, 8 * MIB };

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const struct growth growth =
            measure((struct made_up){ sizes[i], SIZE_MAX, 5000 }, CACHE_IN_A_CASE);

        CU_ASSERT_EQUAL(growth.kind, GROWTH_LEAKING);
        CU_ASSERT_EQUAL(growth.bytes_per_round, sizes[i]);
    }
}

UNIT_TEST(running_out_of_rounds_is_neither_steady_nor_a_leak)
{
    for (size_t rounds = 0; rounds < 2000; rounds += 97)
        CU_ASSERT_EQUAL(measure((struct made_up){ 64, SIZE_MAX, rounds }, CACHE_IN_A_CASE).kind,
                        GROWTH_UNDECIDED);
}

UNIT_TEST(running_out_of_time_is_neither)
{
    seconds = 0;
    CU_ASSERT_EQUAL(measure((struct made_up){ 64, SIZE_MAX, SIZE_MAX }, CACHE_IN_A_CASE).kind,
                    GROWTH_UNDECIDED);
}

UNIT_TEST(a_suspicion_takes_few_rounds)
{
    CU_ASSERT_EQUAL(measure((struct made_up){ 64, SIZE_MAX, 15 }, NO_CACHE).kind, GROWTH_LEAKING);
    CU_ASSERT_EQUAL(measure((struct made_up){ 64, 4, 15 }, NO_CACHE).kind, GROWTH_STEADY);
}

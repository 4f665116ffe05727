/* Which bytes of a block a filling covers. */
#include "harness/job/contents.h"
#include "harness/shared/random.h"
#include "suites/self/unit.h"

#include <string.h>

enum { SIZE_LIMIT = 70000 };

static unsigned char block[SIZE_LIMIT + 1];

UNIT_TEST(both_ends_are_covered_and_nothing_beyond)
{
    struct random random = { 1 };

    for (unsigned round = 0; round < 500; round++) {
        struct filling filling = { .size = 1 + random_below(&random, SIZE_LIMIT), .tag = round };

        filling.edge = 1 + random_below(&random, 2 * filling.size);
        filling.samples = round % 2 * 8;
        memset(block, 0, sizeof block);
        CU_ASSERT_EQUAL(contents_first_nonzero(block, filling), CONTENTS_INTACT);
        contents_fill(block, filling);
        CU_ASSERT_EQUAL(block[filling.size], 0);
        CU_ASSERT_EQUAL(contents_first_change(block, filling, SIZE_MAX), CONTENTS_INTACT);

        const size_t covered = filling.edge < filling.size ? filling.edge : filling.size;
        const size_t inwards = random_below(&random, covered);
        const size_t at = round % 4 < 2 ? inwards : filling.size - 1 - inwards;
        block[at] = 0;
        CU_ASSERT_EQUAL(contents_first_change(block, filling, SIZE_MAX), at);
        CU_ASSERT_EQUAL(contents_first_change(block, filling, at), CONTENTS_INTACT);
    }
}

UNIT_TEST(samples_reach_the_middle_only_if_asked_for)
{
    for (unsigned samples = 0; samples <= 8; samples += 8) {
        const struct filling filling = { .size = SIZE_LIMIT, .edge = 256, .samples = samples };

        memset(block, 0, sizeof block);
        memset(block + SIZE_LIMIT / 4, 1, SIZE_LIMIT / 4);
        CU_ASSERT_EQUAL(contents_first_nonzero(block, filling) != CONTENTS_INTACT, samples > 0);
    }
}

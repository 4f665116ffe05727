#include "harness/base/in_guest.h"
#include "harness/runner/runner.h"
#include "suites/self/unit.h"

static const struct job ordinary = { 0 };
static const struct job brief = { .timeout = 2 };

UNIT_TEST(valgrind_stretches_each_limit_by_the_same_factor)
{
    const struct runner_options plain = { 0 };
    const struct runner_options valgrind = { .valgrind = true };

    unsetenv(GUEST_VARIABLE);
    CU_ASSERT_EQUAL(job_limit_seconds(&plain, &ordinary), 10);
    CU_ASSERT_EQUAL(job_limit_seconds(&plain, &brief), 2);
    CU_ASSERT_EQUAL(job_limit_seconds(&valgrind, &ordinary), 100);
    CU_ASSERT_EQUAL(job_limit_seconds(&valgrind, &brief), 20);
    CU_ASSERT_EQUAL(job_limit_seconds(&valgrind, &(struct job){ .first_load = true }), 10);
}

UNIT_TEST(the_limit_that_the_user_gave_is_not_stretched)
{
    const struct runner_options options = { .timeout = 3, .valgrind = true };

    setenv(GUEST_VARIABLE, "1", 1);
    CU_ASSERT_EQUAL(job_limit_seconds(&options, &ordinary), 3);
}

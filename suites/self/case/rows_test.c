/* The order of a case's rows decides its trials' numbers, and with them their seeds. */
#include "harness/case/definition.h"
#include "suites/self/unit.h"

#include <stdio.h>

static const char letters[] = { 'a', 'b', 'c', 'd' };
static const char digits[] = { '1', '2' };

UNIT_TEST(a_case_without_rows_runs_once)
{
    CU_ASSERT_EQUAL(case_row_count(&(struct test_case){ .name = "plain" }), 1);
}

UNIT_TEST(the_last_loop_is_the_innermost)
{
    static const struct test_case test = { .rows = { TIMES(2), EACH(letters), EACH(digits) } };
    char seen[64] = "";

    CU_ASSERT_EQUAL_FATAL(case_row_count(&test), 16);
    for (struct case_row row = { &test, 0 }; row.number < 16; row.number++)
        snprintf(seen + 3 * row.number, 4, "%c%c ", ROW(letters), ROW(digits));
    CU_ASSERT_STRING_EQUAL(seen, "a1 a2 b1 b2 c1 c2 d1 d2 a1 a2 b1 b2 c1 c2 d1 d2 ");
}

UNIT_TEST(a_table_that_is_named_twice_has_two_rows)
{
    static const struct test_case test = { .rows = { EACH(digits), EACH(digits) } };
    char seen[64] = "";

    CU_ASSERT_EQUAL_FATAL(case_row_count(&test), 4);
    for (struct case_row row = { &test, 0 }; row.number < 4; row.number++)
        snprintf(seen + 3 * row.number, 4, "%c%c ", ROW(digits), SECOND_ROW(digits));
    CU_ASSERT_STRING_EQUAL(seen, "11 12 21 22 ");
}

UNIT_TEST(each_pair_comes_once)
{
    static const struct test_case test = { .rows = { EACH_PAIR(letters), EACH(digits) } };
    char seen[64] = "";

    CU_ASSERT_EQUAL_FATAL(case_row_count(&test), 12);
    for (struct case_row row = { &test, 0 }; row.number < 12; row.number++)
        snprintf(seen + 4 * row.number, 5, "%c%c%c ", ROW(letters), SECOND_ROW(letters),
                 ROW(digits));
    CU_ASSERT_STRING_EQUAL(seen, "ab1 ab2 ac1 ac2 bc1 bc2 ad1 ad2 bd1 bd2 cd1 cd2 ");
}

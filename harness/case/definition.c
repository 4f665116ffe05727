#include "harness/case/definition.h"

#include "harness/base/memory.h"
#include "harness/base/status.h"

#include <string.h>

static const struct test_case **cases;
static size_t count;

static bool comes_before(const struct test_case *a, const struct test_case *b)
{
    const int by_file = strcmp(a->file, b->file);

    return by_file != 0 ? by_file < 0 : a->line < b->line;
}

void case_register(const struct test_case *test)
{
    size_t place = count;

    *APPEND(cases, count) = test;
    for (; place > 0 && comes_before(test, cases[place - 1]); place--)
        cases[place] = cases[place - 1];
    cases[place] = test;
}

size_t case_count(void)
{
    return count;
}

const struct test_case *case_at(size_t index)
{
    return cases[index];
}

size_t case_index(const struct test_case *test)
{
    size_t index = 0;

    while (cases[index] != test)
        index++;
    return index;
}

static unsigned turns_of(struct case_loop loop)
{
    if (loop.length == 0)
        return 1;
    return loop.pairs ? loop.length * (loop.length - 1) / 2 : loop.length;
}

unsigned case_row_count(const struct test_case *test)
{
    unsigned turns = 1;

    for (size_t i = 0; i < CASE_LOOPS_MAX; i++)
        turns *= turns_of(test->rows[i]);
    return turns;
}

/* The pairs come as (0, 1), (0, 2), (1, 2), (0, 3) and so on. */
static unsigned member_of_pair(unsigned pair, unsigned member)
{
    unsigned second = 1;

    for (; pair >= second; second++)
        pair -= second;
    return member == 0 ? pair : second;
}

unsigned case_row_index(struct case_row row, const void *table, unsigned occurrence)
{
    unsigned inner_turns = case_row_count(row.test);

    for (size_t i = 0; i < CASE_LOOPS_MAX; i++) {
        const struct case_loop loop = row.test->rows[i];

        inner_turns /= turns_of(loop);

        const unsigned turn = row.number / inner_turns % turns_of(loop);

        if (loop.table != table)
            continue;
        if (loop.pairs)
            return member_of_pair(turn, occurrence);
        if (occurrence-- == 0)
            return turn;
    }
    give_up(EXIT_HARNESS_BROKE, "%s:%u: the case reads a table that is not in its .rows",
            row.test->file, row.test->line);
}

#include "harness/case/definition.h"

#include "harness/base/memory.h"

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

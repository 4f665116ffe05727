/*
 * Memcheck's errors, step by step. Those of an allocator routine or of a block accuse the subject.
 * Those of its start-up and of its teams have nothing to do with the rules.
 */
#include "harness/case/job/trial.h"

#include <valgrind/valgrind.h>

static unsigned errors_before;

void memcheck_begin(void)
{
    errors_before = VALGRIND_COUNT_ERRORS;
}

void memcheck_end(const char *during)
{
    if (!trial.warm || VALGRIND_COUNT_ERRORS == errors_before)
        return;
    record_expectation(&(struct journal_step){ .kind = EXPECT_STEP_CLEAN }, NULL);
    record_failure("is free of memory errors", NULL, "Valgrind objects %s", during);
}

/*
 * CUnit's part in a case. The job runs as one CUnit test, and each expectation is one of its
 * assertions, so CUnit counts the checks that held. The verdict is read from the journal instead,
 * since it has to outlive a process that the subject may crash.
 */
#include "harness/case/job/trial.h"
#include "harness/shared/thread_id.h"

#include <CUnit/CUnit.h>
#include <unistd.h>

static unsigned held_elsewhere;

/* During a trial, CUnit may be used from this thread only. */
static bool on_main_thread(void)
{
    static _Thread_local enum { UNKNOWN, MAIN, OTHER } thread;

    if (thread == UNKNOWN)
        thread = kernel_thread_id() == getpid() ? MAIN : OTHER;
    return thread == MAIN;
}

static void tell_cunit(bool holds)
{
    const struct journal *journal = trial.journal;

    CU_assertImplementation(holds, journal->line, journal->expectation, journal->file,
                            trial.test->name, CU_TRUE);
}

void cunit_assert(bool holds)
{
    if (on_main_thread())
        tell_cunit(holds);
    else
        held_elsewhere += holds;
}

/* A runtime with user-level threads may have moved the caller off the main thread for good. */
unsigned cunit_checks_held(void)
{
    for (; held_elsewhere > 0; held_elsewhere--)
        tell_cunit(true);
    return CU_get_number_of_successes();
}

const char *cunit_run(void (*body)(void), bool *failed)
{
    CU_pSuite suite = NULL;
    CU_pTest test = NULL;

    if (CU_initialize_registry() == CUE_SUCCESS)
        suite = CU_add_suite(rule_of(trial.test->rule)->id, NULL, NULL);
    if (suite)
        test = CU_add_test(suite, trial.test->name, body);
    if (!test || CU_run_test(suite, test) != CUE_SUCCESS)
        return CU_get_error_msg();
    *failed = CU_get_number_of_failures() > 0;
    return NULL;
}

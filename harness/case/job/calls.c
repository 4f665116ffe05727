/* Steps that the subject answers for: calls into it, and uses of its blocks. */
#include "harness/case/job/trial.h"
#include "harness/job/debugger.h"

#include <valgrind/valgrind.h>

/* Errors of the subject's start-up and of its teams have nothing to do with the rules. */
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

static void call_under_shim(void *argument)
{
    const struct body_call *call = argument;

    job_before_call(++trial.journal->calls);
    trial.job->shim->enter();
    call->body(call->argument);
    trial.job->shim->leave();
}

static void answer_for(enum activity activity, case_body *action, void *argument)
{
    trial.journal->activity = activity;
    memcheck_begin();
    threads_run_in_turn(action, argument);
    trial.journal->activity = ACTIVITY_OURS;
    memcheck_end(activity == ACTIVITY_CALLING ? "to the call" : "to using the block");
}

void call_subject(const struct journal_step *step, case_body *action, void *argument)
{
    trial.journal->call = *step;
    faults_describe(&trial.journal->call.fault);
    record_step(&trial.journal->call);
    answer_for(ACTIVITY_CALLING, call_under_shim, &(struct body_call){ action, argument });
}

void call_subject_unrecorded(case_body *action, void *argument)
{
    answer_for(ACTIVITY_CALLING, call_under_shim, &(struct body_call){ action, argument });
}

void touch_block(case_body *action, void *argument)
{
    answer_for(ACTIVITY_TOUCHING, action, argument);
}

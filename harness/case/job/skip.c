/* Leaving a trial that cannot be judged. */
#include "harness/case/job/trial.h"

#include <setjmp.h>

static jmp_buf abandon;
static char skip_reason[sizeof trial.journal->reason];
static enum rule_id blocker;

bool trial_attempt(void (*steps)(void))
{
    if (setjmp(abandon) != 0)
        return false;
    steps();
    return true;
}

const char *trial_skip_reason(void)
{
    return skip_reason;
}

void trial_count_unjudged(void)
{
    if (trial.journal->unjudged++ > 0)
        return;
    SET_TEXT(trial.journal->reason, "%s", skip_reason);
    trial.journal->blocked_by = blocker;
}

static _Noreturn void leave_trial(enum rule_id rule)
{
    blocker = rule;
    case_fault_fired();
    trial.journal->check.kind = STEP_OTHER;
    trial.journal->control[0] = '\0';
    if (trial.nesting == 0)
        longjmp(abandon, 1);

    /* There is no jumping out of a team, so another process takes the remaining trials. */
    trial_count_unjudged();
    trial.journal->outcome = OUTCOME_DONE;
    job_finish();
}

void case_skip(const char *format, ...)
{
    SET_TEXT_FROM_ARGUMENTS(skip_reason, format);
    leave_trial(RULE_NONE);
}

void case_blocked(enum rule_id rule, const char *reason)
{
    SET_TEXT(skip_reason, "%s: see %s", reason, rule_of(rule)->id);
    leave_trial(rule);
}

void case_blocked_all(enum rule_id rule, const char *reason)
{
    trial.journal->next_trial = NO_TRIAL;
    case_blocked(rule, reason);
}

void case_skip_all(const char *reason)
{
    trial.journal->next_trial = NO_TRIAL;
    case_skip("%s", reason);
}

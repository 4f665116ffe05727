/* Faults for cases. One is armed only while the call that it is meant for is under way. */
#include "harness/case/job/trial.h"

#include <inttypes.h>
#include <string.h>

static struct fault fault;
static bool active, suspended, armed;
static uint64_t failures_before;

void case_fail_at(const char *pattern, enum fault_when when, uint64_t call)
{
    static bool warm;
    const char *source = strcmp(pattern, "memory") == 0 ? "every source of memory" : pattern;

    if (!warm)
        trial.job->shim->warm_up();
    warm = active = true;
    fault = (struct fault){ .when = when, .call = call };
    SET_TEXT(fault.pattern, "%s", pattern);
    failures_before = trial.job->shim->failures(pattern);
    if (when == FAULT_FROM_CALL && call == 1)
        SET_TEXT(trial.journal->fault, "%s refuses throughout a call", source);
    else
        SET_TEXT(trial.journal->fault, "%s refuses request number %" PRIu64 "%s within one call",
                 source, call, when == FAULT_AT_CALL ? "" : " and all later ones");
}

bool case_fault_fired(void)
{
    const bool fired = active && trial.job->shim->failures(fault.pattern) > failures_before;

    active = false;
    trial.system_refused |= fired;
    return fired;
}

bool faults_active(void)
{
    return active && !suspended;
}

void faults_suspend(bool suspend)
{
    suspended = suspend;
}

void faults_arm(void)
{
    armed = faults_active();
    if (!armed)
        return;
    trial.journal->activity = ACTIVITY_IN_LIBFIU;

    const bool is_known = trial.job->shim->arm(&fault);
    trial.journal->activity = ACTIVITY_OURS;
    if (!is_known)
        record_our_mistake("the case names a fault point that does not exist");
}

void faults_disarm(void)
{
    if (!armed)
        return;
    trial.journal->activity = ACTIVITY_IN_LIBFIU;
    trial.job->shim->disarm_all();
    trial.journal->activity = ACTIVITY_OURS;
    armed = false;
}

void faults_describe(struct step_fault *into)
{
    if (!armed)
        return;
    memcpy(into->pattern, fault.pattern, strnlen(fault.pattern, sizeof into->pattern - 1));
    into->first = (unsigned)fault.call;
    into->last = fault.when == FAULT_AT_CALL ? into->first : UINT_MAX;
}

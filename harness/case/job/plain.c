/* The frame of a case that is a plain program. */
#include "harness/case/plain.h"

#include "harness/base/number.h"
#include "harness/case/job/trial.h"
#include "harness/job/debugger.h"
#include "harness/job/threads.h"

enum { CALLS_PER_LOOK = 256, VALGRIND_SHARE = 100 };

static const char *expectation;
static pid_t process;
static _Thread_local bool is_first_thread;

void plain_run(void (*steps)(void), const char *claim)
{
    expectation = claim;
    process = getpid();
    is_first_thread = true;
    trial.holdings_unsteady = true;
    trial.journal->involved |= INVOLVES_CREATION | INVOLVES_BULK;
    trial.nesting++; /* Its blocks are not ours to clear up, so a skip has to end the process. */
    case_calling("the program");
    memcheck_begin();
    steps();
    case_returned();
    memcheck_end("to the calls");
    trial.nesting--;
    record_held();
}

void plain_require_no_threads(void)
{
    /* It may start them at its first need. */
    for (size_t size = 64; size <= MIB && !trial.test->starts_cold; size *= 128)
        case_release(case_request(case_predefined(ALLOCATOR_DEFAULT), size));
    if (has_other_threads())
        case_skip("the subject has threads of its own, so POSIX promises a child of fork nothing");
}

const struct omp_api *plain_enter(const char *routine)
{
    static _Thread_local unsigned calls;

    if (is_first_thread && ++calls % CALLS_PER_LOOK == 0 &&
        time_limit_left(trial.job->first_half) <= 0 && getpid() == process)
        case_skip("the subject is too slow for so many calls");
    strcpy(trial.journal->calling, routine);
    trial.journal->activity = ACTIVITY_CALLING;
    job_before_call(++trial.journal->calls);
    trial.job->shim->enter();
    return trial.api;
}

/* Between calls the program does nothing but use its blocks. */
void plain_leave(void)
{
    trial.job->shim->leave();
    trial.journal->activity = ACTIVITY_TOUCHING;
}

void *plain_leave_with_block(void *block)
{
    plain_leave();
    return block;
}

uintptr_t plain_leave_with_handle(uintptr_t handle)
{
    plain_leave();
    return handle;
}

void plain_fail(const char *rule, const char *observed)
{
    for (enum rule_id id = RULE_NONE + 1; rule != NULL && rule_of(id) != NULL; id++)
        if (strcmp(rule_of(id)->id, rule) == 0)
            trial.journal->rule = id;
    record_failure(expectation, NULL, "%s", observed);
}

bool plain_has_5_1(void)
{
    return case_level() >= SPEC_5_1 && trial.api->has[ROUTINE_REALLOC] &&
           trial.api->has[ROUTINE_CALLOC] && trial.api->has[ROUTINE_ALIGNED_ALLOC] &&
           trial.api->has[ROUTINE_ALIGNED_CALLOC];
}

size_t plain_count(size_t usual, size_t thorough)
{
    if (case_under_valgrind())
        return usual / VALGRIND_SHARE + 1;
    return trial.journal->assignment.options.thorough ? thorough : usual;
}

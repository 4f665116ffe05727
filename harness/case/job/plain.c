/* The frame of a case that is a plain program. */
#include "harness/case/plain.h"

#include "harness/base/number.h"
#include "harness/case/job/trial.h"
#include "harness/job/debugger.h"
#include "harness/job/growth.h"
#include "harness/job/threads.h"

#include <pthread.h>

enum { CALLS_PER_LOOK = 256, VALGRIND_SHARE = 100 };

static const char *expectation;
static pid_t process;
static _Thread_local bool is_first_thread;

static struct {
    void (*body)(unsigned thread);
    bool races;
    pthread_barrier_t barrier;
} team;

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

void plain_run_mixed(void (*steps)(void), const char *claim)
{
    trial.journal->involved |= INVOLVES_MIXED_USE;
    plain_run(steps, claim);
}

void plain_require_no_leak_check(void)
{
    if (case_under_valgrind() || trial.job->has_shadow)
        case_skip("a leak check would report the blocks that this case abandons");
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
    if (!team.races)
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
    if (!team.races)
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
    const enum rule_id *others = trial.test->also_judges;

    for (size_t i = 0; rule != NULL && i < CASE_OTHER_RULES_MAX && others[i] != RULE_NONE; i++)
        if (strcmp(rule_of(others[i])->id, rule) == 0)
            trial.journal->rule = others[i];
    if (rule != NULL && trial.journal->rule == RULE_NONE)
        record_our_mistake("the program names a rule that its case lacks in .also_judges");
    record_failure(expectation, NULL, "%s", observed);
}

static void run_member(unsigned thread, void *unused)
{
    (void)unused;
    team.body(thread);
}

void plain_with_team(unsigned threads, void (*body)(unsigned thread), bool races)
{
    team.body = body;
    team.races = races;
    trial.journal->involved |= INVOLVES_TEAM;
    if (races) {
        case_race(threads, run_member, NULL);
    } else {
        pthread_barrier_init(&team.barrier, NULL, threads);
        case_calling(START_OF_REGION);
        threads_run(trial.api->has_user_threads ? TEAM_THREADS : ANY_THREADS, threads, run_member,
                    NULL);
        pthread_barrier_destroy(&team.barrier);
    }
    team.races = false;
    trial.journal->activity = ACTIVITY_TOUCHING;
}

void plain_team_barrier(void)
{
    if (team.races)
        case_race_barrier();
    else if (trial.api->has_user_threads)
        api_barrier(trial.api);
    else
        pthread_barrier_wait(&team.barrier);
}

long plain_cache_mib(void)
{
    return (long)(cache_allowed(trial.api, CACHE_IN_A_CASE).bytes / MIB);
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

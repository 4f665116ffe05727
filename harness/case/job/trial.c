/* The job of a case: its trials, one after another, as a CUnit test. */
#include "harness/case/job/trial.h"

#include "harness/shared/random.h"

#include <CUnit/CUnit.h>
#include <setjmp.h>
#include <stdarg.h>

struct trial trial;

static jmp_buf abandon;
static char skip_reason[sizeof trial.journal->reason];

enum routine case_routine(void)
{
    return trial.journal->assignment.routine;
}

bool case_under_valgrind(void)
{
    return trial.job->under_valgrind;
}

bool case_is_varied(void)
{
    return trial.variation->needs != 0;
}

bool case_may_exhaust_hbw(void)
{
    return trial.journal->assignment.options.exhaust_hbw;
}

enum spec_level case_level(void)
{
    return trial.api->level;
}

uint64_t case_seed(void)
{
    return random_mix(trial.journal->assignment.options.seed) + trial.journal->trial;
}

static void count_unjudged(void)
{
    if (trial.journal->unjudged++ == 0)
        SET_TEXT(trial.journal->reason, "%s", skip_reason);
}

void case_skip(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(skip_reason, sizeof skip_reason, format, arguments);
    va_end(arguments);
    case_fault_fired();
    trial.journal->check.kind = STEP_OTHER;
    trial.journal->control[0] = '\0';
    if (trial.nesting == 0)
        longjmp(abandon, 1);

    /* There is no jumping out of a team, so another process takes the remaining trials. */
    count_unjudged();
    trial.journal->outcome = OUTCOME_DONE;
    job_finish();
}

void case_skip_all(const char *reason)
{
    trial.journal->next_trial = NO_TRIAL;
    case_skip("%s", reason);
}

static bool run_body(void)
{
    if (setjmp(abandon) != 0)
        return false;
    if (trial.variation->needs & VARY_POSIX)
        case_given("thread 1 is a POSIX thread, where the C program has one of a team");
    variation_check_controls();
    trial.test->run((struct case_row){ trial.test, trial.row });
    case_fault_fired();
    return true;
}

bool trial_run_round(void)
{
    struct journal *journal = trial.journal;
    bool completed;

    journal->given[0] = journal->fault[0] = '\0';
    trial.system_refused = false;
    completed = run_body();
    balance_clear_up(completed);
    journal->has_history = true;
    return completed;
}

static void run_balanced(void *completed)
{
    trial.nesting = 0;
    *(bool *)completed = balance_run_trial();
}

static void run_on_second_thread(void *completed)
{
    case_on_second_thread(run_balanced, completed);
}

static void run_on_varied_thread(bool *completed)
{
    switch (trial.variation->needs & VARY_THREAD) {
    case VARY_WORKER:
        run_on_second_thread(completed);
        break;
    case VARY_LEADER:
        case_in_team(2, run_balanced, completed);
        break;
    case VARY_NESTING:
        case_on_second_thread(run_on_second_thread, completed);
        break;
    case VARY_POSIX:
        case_on_passing_thread(run_balanced, completed);
        break;
    default:
        run_balanced(completed);
    }
}

static void run_trial(unsigned number)
{
    struct journal *journal = trial.journal;
    const unsigned held_before = record_checks_held();
    bool completed = false;

    journal->trial = number;
    journal->next_trial = variation_next_trial(number + 1);
    case_end_unlogged(0);
    variation_select(number);
    case_is_at(trial.test->file, trial.test->line);
    run_on_varied_thread(&completed);

    if (!completed)
        count_unjudged();
    else if (record_checks_held() > held_before)
        journal->judged++;
}

/* The subject's start-up must meet neither a fault nor Valgrind's leak check. */
static void warm_up(void)
{
    const struct omp_request call = { .routine = ROUTINE_ALLOC, .size = 64 };

    variation_select(0);
    case_is_at(trial.test->file, trial.test->line);
    /* How a subject behaves when its very first call is the case's is part of OMP_ALLOCATOR. */
    if (!trial.test->variable || case_under_valgrind())
        case_release(case_request_by(case_predefined(ALLOCATOR_DEFAULT), call));
    job_start_memcheck();
    trial.warm = true;
}

static void run_trials(void)
{
    struct journal *journal = trial.journal;

    warm_up();
    if (trial.test->variable) {
        run_trial(journal->assignment.first_trial);
        return;
    }
    journal->next_trial = variation_next_trial(journal->assignment.first_trial);
    while (journal->next_trial != NO_TRIAL && journal->next_trial <= journal->assignment.last_trial)
        run_trial(journal->next_trial);
}

JOB_TASK(conformance)
{
    struct journal *journal = job->area;
    CU_pSuite suite = NULL;
    CU_pTest test = NULL;

    trial = (struct trial){ .job = job, .api = job->api, .journal = journal };
    trial.test = case_at(journal->assignment.case_index);
    journal->magic = JOURNAL_MAGIC;
    journal->trial = journal->assignment.first_trial;
    journal->next_trial = NO_TRIAL;

    if (CU_initialize_registry() == CUE_SUCCESS)
        suite = CU_add_suite(rule_of(trial.test->rule)->id, NULL, NULL);
    if (suite)
        test = CU_add_test(suite, trial.test->name, run_trials);
    if (!test || CU_run_test(suite, test) != CUE_SUCCESS)
        record_our_mistake(CU_get_error_msg());
    journal->outcome = CU_get_number_of_failures() > 0 ? OUTCOME_FAILED : OUTCOME_DONE;
}

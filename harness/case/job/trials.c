/* The job of a case: its trials, one after another. */
#include "harness/case/job/trial.h"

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
        case_on_posix_thread(run_balanced, completed);
        break;
    default:
        run_balanced(completed);
    }
}

static void run_trial(unsigned number)
{
    struct journal *journal = trial.journal;
    const unsigned held_before = cunit_checks_held();
    bool completed = false;

    journal->trial = number;
    journal->next_trial = variation_next_trial(number + 1);
    case_end_unlogged(0);
    variation_select(number);
    case_is_at(trial.test->file, trial.test->line);
    run_on_varied_thread(&completed);

    if (!completed)
        trial_count_unjudged();
    else if (cunit_checks_held() > held_before)
        journal->judged++;
}

/* The subject's start-up must meet neither a fault nor Valgrind's leak check. */
static void warm_up(void)
{
    variation_select(0);
    case_is_at(trial.test->file, trial.test->line);
    /* How a subject behaves when its very first call is the case's is part of OMP_ALLOCATOR. */
    if (!(trial.test->variable || trial.test->starts_cold) || case_under_valgrind())
        case_release(case_request_by(case_predefined(ALLOCATOR_DEFAULT), alloc_request(64)));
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
    while (journal->next_trial != NO_TRIAL &&
           journal->next_trial <= journal->assignment.last_trial) {
        run_trial(journal->next_trial);
        if (job_was_refused() || time_limit_left(trial.job->first_half) <= 0)
            return; /* Another process takes the remaining trials. */
    }
}

JOB_TASK(conformance)
{
    struct journal *journal = job->area;
    bool failed = false;

    trial = (struct trial){ .job = job, .api = job->api, .journal = journal };
    trial.test = case_at(journal->assignment.case_index);
    journal->magic = JOURNAL_MAGIC;
    journal->trial = journal->assignment.first_trial;
    journal->next_trial = NO_TRIAL;

    const char *error = cunit_run(run_trials, &failed);
    if (error)
        record_our_mistake(error);
    journal->outcome = failed ? OUTCOME_FAILED : OUTCOME_DONE;
}

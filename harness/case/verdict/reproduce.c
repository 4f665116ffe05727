/*
 * A program holds the steps of one trial, but the failure may rest on what earlier trials left in
 * the subject. So the trial is tried in a new process: alone, and then behind ever more of those.
 */
#include "harness/case/verdict/case_run.h"

#include "harness/base/memory.h"

enum { LOOK_BACK_MAX = 32 };

static void attempt_finished(const struct job_end *end, void *context);

static void try_from(struct case_run *run, unsigned look_back)
{
    struct case_assignment *assignment = &run->assignment;

    run->look_back = look_back;
    assignment->first_trial = run->failed_trial > look_back ? run->failed_trial - look_back : 0;
    assignment->last_trial = run->failed_trial;
    /* Watching for growth repeats a trial, which only the whole record shows. */
    assignment->watching &= ~(unsigned)WATCH_GROWTH;
    if (assignment->keeps_every_step)
        assignment->watching |= WATCH_GROWTH;
    case_run_submit(run, attempt_finished);
}

static bool failed_again(const struct journal *journal, const struct job_end *end)
{
    return journal && !journal->watch && !journal->control[0] &&
           journal_shows_failure(journal, end);
}

static void attempt_finished(const struct job_end *end, void *context)
{
    struct case_run *run = context;
    const bool ran = job_began(end) && !end->limit;
    AUTO_FREE struct journal *journal = ran ? journal_read(end->area, &run->assignment) : NULL;

    if (failed_again(journal, end)) {
        result_free(&run->failure);
        case_run_conclude(run, case_run_failure(run, run->planned.rule, journal, end));
    } else if (!run->assignment.keeps_every_step) {
        run->assignment.keeps_every_step = true;
        try_from(run, 0);
    } else if (run->look_back < LOOK_BACK_MAX && run->assignment.first_trial > 0) {
        try_from(run, run->look_back ? 2 * run->look_back : 1);
    } else {
        free(run->failure.program);
        run->failure.program = NULL;
        case_run_conclude(run, run->failure);
    }
}

void case_run_reproduce(struct case_run *run, const struct journal *journal,
                        const struct job_end *end)
{
    const bool names_rule =
        run->planned.test->is_plain && !journal->watched && rule_of(journal->rule);
    const struct result failure = case_run_failure(
        run, names_rule ? rule_of(journal->rule) : run->planned.rule, journal, end);

    if (!failure.program || run->planned.test->reproducer || failure.failure == FAILURE_HANG ||
        failure.failure == FAILURE_LEAK || !journal->has_history) {
        case_run_conclude(run, failure);
        return;
    }
    run->failure = failure;
    run->failed_trial = journal->trial;
    try_from(run, 0);
}

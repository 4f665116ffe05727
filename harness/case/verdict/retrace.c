/*
 * A program holds the steps of one trial, but the failure may rest on what earlier trials left in
 * the subject. So the trial is tried in a new process: alone, and then behind ever more of those.
 */
#include "harness/case/verdict/inquiry.h"

#include <stdlib.h>

enum { LOOK_BACK_MAX = 32 };

static void retraced(const struct job_end *end, void *context);

static void try_from(struct inquiry *inquiry, unsigned look_back)
{
    struct assignment *assignment = &inquiry->assignment;

    inquiry->look_back = look_back;
    assignment->first_trial =
        inquiry->failed_trial > look_back ? inquiry->failed_trial - look_back : 0;
    assignment->last_trial = inquiry->failed_trial;
    /* Watching for growth repeats a trial, which only the whole record shows. */
    assignment->watching &= ~(unsigned)WATCH_GROWTH;
    if (assignment->keeps_every_step)
        assignment->watching |= WATCH_GROWTH;
    inquiry_submit(inquiry, retraced);
}

static bool failed_again(const struct journal *journal, const struct job_end *end)
{
    return journal && !journal->watch && !journal->control[0] &&
           (journal->outcome == OUTCOME_FAILED ||
            (journal_blames_subject(journal, end) && !journal_died_as_expected(journal, end)));
}

static void retraced(const struct job_end *end, void *context)
{
    struct inquiry *inquiry = context;
    const bool ran = end->how != JOB_BROKEN && end->how != JOB_UNAVAILABLE;
    struct journal *journal = ran ? journal_read(end->area, &inquiry->assignment) : NULL;

    if (failed_again(journal, end)) {
        result_free(&inquiry->failure);
        inquiry_conclude(inquiry, inquiry_failure(inquiry, inquiry->planned.rule, journal, end));
    } else if (!inquiry->assignment.keeps_every_step) {
        inquiry->assignment.keeps_every_step = true;
        try_from(inquiry, 0);
    } else if (inquiry->look_back < LOOK_BACK_MAX && inquiry->assignment.first_trial > 0) {
        try_from(inquiry, inquiry->look_back ? 2 * inquiry->look_back : 1);
    } else {
        free(inquiry->failure.program);
        inquiry->failure.program = NULL;
        inquiry_conclude(inquiry, inquiry->failure);
    }
    free(journal);
}

void inquiry_retrace(struct inquiry *inquiry, const struct journal *journal,
                     const struct job_end *end)
{
    const struct result failure = inquiry_failure(inquiry, inquiry->planned.rule, journal, end);

    if (!failure.program || inquiry->planned.test->reproducer || failure.failure == FAILURE_HANG ||
        failure.failure == FAILURE_LEAK || !journal->has_history) {
        inquiry_conclude(inquiry, failure);
        return;
    }
    inquiry->failure = failure;
    inquiry->failed_trial = journal->trial;
    try_from(inquiry, 0);
}

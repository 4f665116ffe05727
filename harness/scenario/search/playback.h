/* Running one scenario in a process of its own, and what the command learns from a job's end. */
#ifndef HARNESS_SCENARIO_SEARCH_PLAYBACK_H
#define HARNESS_SCENARIO_SEARCH_PLAYBACK_H

#include "harness/runner/runner.h"
#include "harness/scenario/job/areas.h"

struct playback {
    struct violations violations;
    char *unjudged;             /* Why the scenario does not apply, or NULL. */
    char *broken;               /* What went wrong on our side, or NULL. */
    char *output;               /* The subject's, or Valgrind's. */
    char *stack;                /* As in job_end, if it died or hung in a call. */
    bool aborted;               /* abort_fb ended it, as it may. */
    bool met_sanitizer_outside; /* Of the calls, which accuses no rule. */
    uint64_t calls;
    uint64_t faults_fired;
    unsigned refusals;
    uint8_t *outcomes; /* An enum request_outcome for each step of the completed scenario. */
};

/* Submits a job that is to play it, from that point of a sweep. This adds the job's input. */
void playback_submit(struct runner *runner, const struct scenario *completed, uint64_t point,
                     bool leak_is_suspected, struct job job);

/* For a job that has played `completed` last, and left this report. */
struct playback playback_from_job(const struct job_end *end, const struct player_report *report,
                                  const struct scenario *completed);

/*
 * Waits for it, and for all other jobs. A timeout of 0 is the runner's; with any other there is
 * no time to prove a leak, and a suspicion counts as a violation.
 */
struct playback playback_run(struct runner *runner, const struct subject *subject,
                             const struct scenario *scenario, enum setting setting, double timeout);

void playback_free(struct playback *playback);

#endif

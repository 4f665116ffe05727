/* Plays scenarios against a subject, inside a job's process, and has the model judge each call. */
#ifndef HARNESS_SCENARIO_JOB_PLAYER_H
#define HARNESS_SCENARIO_JOB_PLAYER_H

#include "harness/job/job.h"
#include "harness/scenario/model/violation.h"

/* What a task is doing, so that a crash or a hang can be judged from outside the process. */
struct task_activity {
    enum { IDLE, BETWEEN_CALLS, IN_CALL, READING_BLOCK } state;
    bool may_abort;
    bool in_team_code; /* The subject is starting or ending its region or its explicit task. */
    size_t step;
    enum rule_id rule; /* The one to blame. */
};

/* A violation in a scenario that ran to its end. */
struct occurrence {
    uint64_t number;
    struct violation violation;
};

enum { OCCURRENCES_MAX = 24 };

/* Lives in the job's area. */
struct player_report {
    /* Whether a leak has been seen before. A short look is then enough to suspect another. */
    bool leak_is_suspected;

    /* About all the scenarios of the job. The first of each symptom and rule is kept. */
    uint64_t calls;
    bool had_threads;
    size_t occurrence_count;
    struct occurrence occurrences[OCCURRENCES_MAX];

    /* About the latest. */
    uint64_t number;
    size_t round; /* From 0. Only a search for a leak plays more than one. */
    struct violations violations;
    struct task_activity activities[TASK_COUNT];
    uint64_t faults_fired;
    size_t drained_bytes;                 /* In the latest scenario that drained. */
    unsigned refusals;                    /* Of allocators, with no fault to explain them. */
    char unjudged[160];                   /* Why the scenario does not apply, or empty. */
    uint8_t outcomes[SCENARIO_STEPS_MAX]; /* Of each request: an enum request_outcome. */
};

struct player;

/* One per process. */
struct player *player_open(const struct job_context *job, struct player_report *report);

/*
 * Plays a completed scenario, which the report knows by `number`. A fatal violation ends the job
 * there and then. If the subject holds more than before, further rounds tell a leak from a cache.
 */
void player_play(struct player *player, const struct scenario *scenario, uint64_t number);

#endif

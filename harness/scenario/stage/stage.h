/* Plays scenarios against a subject, inside a job's process, and has the model judge each call. */
#ifndef HARNESS_SCENARIO_STAGE_STAGE_H
#define HARNESS_SCENARIO_STAGE_STAGE_H

#include "harness/runner/worker.h"
#include "harness/scenario/model/objection.h"

/* What a place is doing, so that a crash or a hang can be judged from outside the process. */
struct activity {
    enum { IDLE, BETWEEN_CALLS, IN_CALL, READING_BLOCK } state;
    bool may_abort;
    size_t step;
    char rule[RULE_ID_MAX]; /* The one to blame. */
};

/* An objection to a scenario that ran to its end. */
struct sighting {
    uint64_t number;
    struct objection objection;
};

enum { SIGHTINGS_MAX = 24 };

/* Lives in the job's area. */
struct stage_report {
    /* Set by the command. A short look is then enough to count a leak as seen again. */
    bool leak_is_known;

    /* About all the scenarios of the job. Only the first for a symptom and rule is a sighting. */
    uint64_t calls;
    bool had_threads;
    size_t sighting_count;
    struct sighting sightings[SIGHTINGS_MAX];

    /* About the latest. */
    uint64_t number;
    size_t round; /* From 0. Only a search for a leak plays more than one. */
    struct objections objections;
    struct activity activities[PLACE_COUNT];
    uint64_t faults_fired;
    unsigned refusals;                    /* Of allocators, with no fault to explain them. */
    char unjudged[160];                   /* Why the scenario does not apply, or empty. */
    uint8_t outcomes[SCENARIO_STEPS_MAX]; /* Of each request: an enum outcome. */
};

struct stage;

/* One per process. */
struct stage *stage_open(const struct worker *worker, struct stage_report *report);

/*
 * Plays a completed scenario, which the report knows by `number`. A fatal objection ends the job
 * there and then. If the subject holds more than before, further rounds tell a leak from a cache.
 */
void stage_play(struct stage *stage, const struct scenario *scenario, uint64_t number);

#endif

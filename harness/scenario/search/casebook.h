/*
 * All that a search has against one subject. Objections come in by the thousand; a few of each
 * kind are examined, and those that turn out to have one cause make one result.
 */
#ifndef HARNESS_SCENARIO_SEARCH_CASEBOOK_H
#define HARNESS_SCENARIO_SEARCH_CASEBOOK_H

#include "harness/scenario/search/finding.h"

/* A job that played scenarios in the order of their numbers, from `first`. */
struct batch {
    const char *name; /* For the cases that its findings become. */
    size_t order;     /* Of two batches with the same finding, the lower keeps it. */
    enum setting setting;
    uint64_t first;

    /* The completed scenario with that number, for the caller to free. */
    struct scenario (*rebuild)(uint64_t number, const void *context);
    const void *context;
};

struct lead;

struct cause {
    struct finding finding;
    char *key;
    char *batch_name;
    size_t order;
    uint64_t sightings;
};

/* Zeroed, but for the laboratory. */
struct casebook {
    struct laboratory laboratory;
    bool leak_is_known;
    unsigned hangs; /* Jobs of a sweep that ran out of time. */
    struct lead *leads;
    size_t lead_count;
    struct cause *causes;
    size_t cause_count;
};

/* How a batch ended. The strings are the caller's to free. */
struct batch_end {
    bool objected;
    bool cut_short; /* Its latest scenario did not run to the end. */
    char *unjudged;
    char *broken;
};

/* Takes in what a job has found. It runs nothing, so it suits a job's `finished`. */
struct batch_end casebook_collect(struct casebook *casebook, const struct batch *batch,
                                  const struct job_end *end, const struct stage_report *report);

/* Whether an objection waits to be examined; and whether one of a new kind does. */
bool casebook_has_work(const struct casebook *casebook);
bool casebook_has_news(const struct casebook *casebook);

/* Examines one objection that waits, spending at most about `seconds` on shrinking it. */
void casebook_examine_next(struct casebook *casebook, double seconds);

/* How often the cause with that index has been seen. */
uint64_t casebook_sightings(const struct casebook *casebook, size_t cause);

void casebook_free(struct casebook *casebook);

#endif

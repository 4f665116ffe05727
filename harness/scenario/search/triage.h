/*
 * All that a search has against one subject. Violations come in by the thousand; a few of each
 * kind are examined, and those that turn out to have one cause make one result.
 */
#ifndef HARNESS_SCENARIO_SEARCH_TRIAGE_H
#define HARNESS_SCENARIO_SEARCH_TRIAGE_H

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

struct bucket;

struct unique_failure {
    struct finding finding;
    char *key;
    char *batch_name;
    size_t order;
    uint64_t occurrences;
};

/* Zeroed, but for the target. */
struct triage {
    struct target target;
    bool leak_is_suspected;
    unsigned hangs; /* Jobs of a sweep that ran out of time. */
    struct bucket *buckets;
    size_t bucket_count;
    struct unique_failure *failures;
    size_t failure_count;
};

/* How a batch ended. The strings are the caller's to free. */
struct batch_end {
    bool violated;
    bool cut_short; /* Its latest scenario did not run to the end. */
    bool met_sanitizer_outside;
    char *unjudged;
    char *broken;
};

/* Takes in what a job has found. It runs nothing, so it suits a job's `finished`. */
struct batch_end triage_collect(struct triage *triage, const struct batch *batch,
                                const struct job_end *end, const struct player_report *report);

/* Whether a violation waits to be examined; and whether one of a new kind does. */
bool triage_has_work(const struct triage *triage);
bool triage_has_news(const struct triage *triage);

/* Whether any of its findings is more than an undecided leak. */
bool triage_has_failure(const struct triage *triage);

/* Examines one violation that waits, spending at most about `seconds` on shrinking it. */
void triage_examine_next(struct triage *triage, double seconds);

/* How often the cause with that index has been seen. */
uint64_t triage_occurrences(const struct triage *triage, size_t cause);

void triage_free(struct triage *triage);

#endif

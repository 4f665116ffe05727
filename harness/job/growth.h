/* Tells a leak from a cache: a cache stops growing when the same work is repeated. */
#ifndef HARNESS_JOB_GROWTH_H
#define HARNESS_JOB_GROWTH_H

#include "harness/job/job.h"

enum growth_kind {
    GROWTH_STEADY,
    GROWTH_LEAKING,
    GROWTH_UNDECIDED, /* The rounds or the time ran out first. That is never a pass. */
};

#define GROWTH_UNDECIDED_TEXT \
    "memory was still growing after %zu rounds, which are too few to tell a leak from a cache"

struct growth {
    enum growth_kind kind;
    size_t rounds; /* That were measured. */
    size_t bytes_per_round;
};

struct growth_rounds {
    /*
     * Does the work once, and gives back all that it obtained. False if there can be no more.
     * Rounds come in series, each twice as long as the last; `index` counts within the series.
     */
    bool (*play)(size_t index, void *context);
    void *context;
    size_t first_series;
    bool suspicion_is_enough; /* Takes a few rounds of even growth for a leak, without proof. */
};

/* Starts no round in the second half of the job's time, lest the job look hung. */
struct growth growth_measure(const struct job_context *job, const struct growth_rounds *rounds);

#endif

/* Tells a leak from a cache: a cache stops growing when the same work is repeated. */
#ifndef HARNESS_JOB_GROWTH_H
#define HARNESS_JOB_GROWTH_H

#include "harness/base/number.h"
#include "harness/job/job.h"

enum growth_kind {
    GROWTH_STEADY,
    GROWTH_LEAKING,
    GROWTH_UNDECIDED, /* The rounds or the time ran out first. That is never a pass. */
};

#define GROWTH_UNDECIDED_TEXT \
    "the steps could be repeated %zu times, which are too few to tell a leak from a cache"

struct growth {
    enum growth_kind kind;
    size_t rounds; /* That were measured. */
    size_t bytes_per_round;
};

struct cache {
    size_t blocks;
    size_t bytes;
    bool is_quarantine;
};

/*
 * Growth is a leak if it has passed such an amount, and then nearly doubles once more. A case's
 * round is small and fixed. A scenario's may fill many caches at once, so it is allowed more.
 * A subject that was seen to keep a large quarantine is allowed most.
 */
#define CACHE_IN_A_CASE ((struct cache){ .blocks = 1024, .bytes = 96 * MIB })
#define CACHE_IN_A_SCENARIO ((struct cache){ .blocks = 4000, .bytes = 256 * MIB })
#define CACHE_WITH_QUARANTINE \
    ((struct cache){ .blocks = 70000, .bytes = 320 * MIB, .is_quarantine = true })
#define NO_CACHE ((struct cache){ 0 }) /* A few rounds then give a suspicion, but no proof. */

static inline struct cache cache_allowed(const struct omp_api *api, struct cache usual)
{
    return api->keeps_a_quarantine ? CACHE_WITH_QUARANTINE : usual;
}

struct growth_rounds {
    /*
     * Does the work once, and gives back all that it obtained. False if there can be no more.
     * Rounds come in series, each twice as long as the last; `index` counts within the series.
     */
    bool (*play)(size_t index, void *context);
    void *context;
    size_t first_series;
    struct cache cache;
};

/* Starts no round in the second half of the job's time, lest the job look hung. */
struct growth growth_measure(const struct job_context *job, const struct growth_rounds *rounds);

#endif

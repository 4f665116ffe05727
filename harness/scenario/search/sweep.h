/* Fails each back-end call of a workload in turn: once, from then on, and with one of the next. */
#ifndef HARNESS_SCENARIO_SEARCH_SWEEP_H
#define HARNESS_SCENARIO_SEARCH_SWEEP_H

#include "harness/scenario/search/triage.h"
#include "harness/scenario/search/workloads.h"
#include "harness/scenario/sweep_points.h"

/* One workload in one setting. Fill in the first part; it has to stay put until the jobs end. */
struct sweep {
    struct triage *triage;
    const struct workload *workload;
    enum setting setting;
    const char *name;
    size_t order;

    uint64_t points; /* Runs in which the faults fired. */
    bool refused;    /* The subject would not create an allocator of the workload. */
    bool violated;
    bool finished;
    char *unjudged;
    char *broken;

    /* Private. */
    uint64_t first;
    unsigned deaths_in_a_row;
};

/* Submits the first job. Others follow, until the runner is drained. */
void sweep_submit(struct sweep *sweep);

#endif

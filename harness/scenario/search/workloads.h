/* What `ompact sweep` fails back-end calls under: scenarios that are made from text templates. */
#ifndef HARNESS_SCENARIO_SEARCH_WORKLOADS_H
#define HARNESS_SCENARIO_SEARCH_WORKLOADS_H

#include "harness/scenario/scenario.h"

/* Its first `fail` step marks where the faults go, and gives their pattern. */
struct workload {
    char *name;
    struct scenario scenario;
};

struct workloads {
    struct workload *items;
    size_t count;
};

/* In a stable order. */
struct workloads workloads_built_in(void);

/* Takes the scenario over. One without a `fail` step gets "fail memory" at its start. */
void workloads_add(struct workloads *workloads, const char *name, struct scenario scenario);

void workloads_free(struct workloads *workloads);

#endif

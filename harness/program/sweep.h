/* Fails a program's allocations in turn, a run for each, and judges how it copes. */
#ifndef HARNESS_PROGRAM_SWEEP_H
#define HARNESS_PROGRAM_SWEEP_H

#include "harness/program/plan.h"
#include "harness/report/results.h"

struct program_sweep {
    struct run_plan plan; /* Without faults. */
    bool every_call;      /* Rather than the first and the last of each call stack. */
    double timeout;       /* 0: by the time that the program takes without a fault. */
    unsigned jobs;        /* Runs at a time; 0 is one. */
    struct shard shard;
};

/* Adds a result for each run. Returns the signal that interrupted it, or 0. */
int program_sweep_run(const struct program_sweep *sweep, struct subject_results *results);

#endif

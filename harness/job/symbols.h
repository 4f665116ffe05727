/* The task "symbols": what loading a subject shows. */
#ifndef HARNESS_JOB_SYMBOLS_H
#define HARNESS_JOB_SYMBOLS_H

#include "harness/omp/api.h"

struct loaded_symbols {
    bool has[ROUTINE_COUNT];
    bool has_teams;
    bool has_kmpc_alloc;
    bool starts_threads;
    struct profile exported; /* The handles that it exports as variables, as libomp does. */
};

#endif

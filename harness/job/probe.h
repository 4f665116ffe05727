/* The tasks by which runner/probe.c gets to know a subject. */
#ifndef HARNESS_JOB_PROBE_H
#define HARNESS_JOB_PROBE_H

#include "harness/omp/api.h"

/* From the task "symbols": what loading a subject shows. */
struct loaded_symbols {
    bool has[ROUTINE_COUNT];
    bool has_teams;
    bool has_kmpc_alloc;
    bool starts_threads;
    struct profile exported; /* The handles that it exports as variables, as libomp does. */
};

/* For the task "control": one small experiment on the subject. */
enum control {
    GETTER_RETURNS,
    INITIAL_DEFAULT_IS_FOREIGN,
    DEFAULT_ALLOCATOR_SERVES,
    THREAD_ALLOCATOR_SERVES,
    PLAIN_CREATION_WORKS,
    CREATION_WITH_TRAIT_WORKS,
    DEFAULT_VALUE_WORKS,
    INITIAL_DEFAULT_IS_USUAL,
    MEMBERS_ARE_USER_THREADS,
    POOLS_PROMISE_NO_ROOM,
    KEEPS_A_QUARANTINE,
};

struct control_area {
    enum control control;
    bool is_starting;
    bool held;
};

#endif

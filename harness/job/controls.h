/* The task "control": one call that shows whether a number is the subject's own. */
#ifndef HARNESS_JOB_CONTROLS_H
#define HARNESS_JOB_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

enum control {
    GETTER_RETURNS,
    INITIAL_DEFAULT_IS_FOREIGN,
    DEFAULT_ALLOCATOR_SERVES,
    THREAD_ALLOCATOR_SERVES,
    PLAIN_CREATION_WORKS,
    CREATION_WITH_TRAIT_WORKS,
    DEFAULT_VALUE_WORKS,
};

struct control_area {
    enum control control;
    uintptr_t default_value; /* The number to try for omp_atv_default. */
    bool held;
};

#endif

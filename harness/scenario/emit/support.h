/* The helper functions of an emitted program. It gets only those that it calls. */
#ifndef HARNESS_SCENARIO_EMIT_SUPPORT_H
#define HARNESS_SCENARIO_EMIT_SUPPORT_H

#include "harness/base/text.h"

enum support {
    SUPPORT_CREATE,
    SUPPORT_BLOCKS,
    SUPPORT_RESIZE,
    SUPPORT_POOL,
    SUPPORT_FAULTS,
    SUPPORT_THREADS,
    SUPPORT_COUNT,
};

/* Adds the code for a set of 1 << support, and for all that they need in turn. */
void support_add(struct text *text, unsigned wanted, bool concurrent);

#endif

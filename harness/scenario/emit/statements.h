/* The C statements for the steps of a scenario. */
#ifndef HARNESS_SCENARIO_EMIT_STATEMENTS_H
#define HARNESS_SCENARIO_EMIT_STATEMENTS_H

#include "harness/scenario/scenario.h"

struct statements {
    struct text functions; /* One for each step of a POSIX thread. */
    struct text main;
    unsigned support; /* A set of 1 << enum support. */
};

struct statements statements_for(const struct scenario *completed);

/* The identifiers, which cannot clash with C's whatever the names are. The caller frees them. */
char *allocator_identifier(const struct scenario *scenario, unsigned slot);
char *block_identifier(const struct scenario *scenario, unsigned slot);

#endif

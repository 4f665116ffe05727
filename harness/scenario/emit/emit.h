/* A scenario as a plain C program, for people who do not have ompact. */
#ifndef HARNESS_SCENARIO_EMIT_EMIT_H
#define HARNESS_SCENARIO_EMIT_EMIT_H

#include "harness/repro/program.h"
#include "harness/scenario/scenario.h"

/*
 * The program checks what holds for every run, and the scenario's expectations. `failure`, unless
 * NULL, opens its comment. The caller frees the result.
 */
char *scenario_emit_c(const struct scenario *scenario, const struct c_failure *failure);

/* The same, but it injects its faults itself. NULL if they need `ompact run`. */
char *scenario_emit_standalone_c(const struct scenario *scenario, const struct c_failure *failure);

#endif

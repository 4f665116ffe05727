/* A scenario as a plain C program, for people who do not have ompact. */
#ifndef HARNESS_SCENARIO_EMIT_EMIT_H
#define HARNESS_SCENARIO_EMIT_EMIT_H

#include "harness/scenario/scenario.h"

/*
 * The program checks what holds for every run, and the scenario's expectations. It exits with 0 if
 * all is well, 77 if it cannot tell, and otherwise with 1. `about`, unless NULL, opens its comment.
 * The caller frees the result.
 */
char *scenario_emit_c(const struct scenario *scenario, const char *about);

#endif

/* Control calls, which show whether the numbers inferred for a subject are really its own. */
#ifndef HARNESS_RUNNER_CONTROLS_H
#define HARNESS_RUNNER_CONTROLS_H

#include "harness/runner/runner.h"

/* Whether the one routine that takes no number returns at all. */
bool controls_answered(struct runner *runner, enum setting setting, const struct subject *subject);

/*
 * Returns NULL, or what spoke against the numbers. One defect must not pass for a wrong number,
 * or it would go unreported: each kind of number needs only one of several calls to work.
 * Settles which number omp_atv_default has, where the symbols leave that open.
 */
const char *controls_confirm(struct runner *runner, enum setting setting, struct subject *subject);

#endif

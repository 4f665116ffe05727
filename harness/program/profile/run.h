/* `ompact run`: runs a program, and reports on it. */
#ifndef HARNESS_PROGRAM_PROFILE_RUN_H
#define HARNESS_PROGRAM_PROFILE_RUN_H

#include "harness/output/delivery.h"
#include "harness/program/plan.h"

/* With `measures`, a run that was cut short is repeated. Returns the status to exit with. */
int profile_program(const struct run_plan *plan, bool measures, const struct destinations *to);

#endif

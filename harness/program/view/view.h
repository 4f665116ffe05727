/* Writing the folder of shared/view.h, which shows a program the plan's machine. */
#ifndef HARNESS_PROGRAM_VIEW_VIEW_H
#define HARNESS_PROGRAM_VIEW_VIEW_H

#include "harness/program/plan.h"

/* Makes it in the scratch folder if one is needed, and fits the program's environment to it. */
bool view_make(const struct run_plan *plan, const char *scratch, struct strings *environment,
               char **error);

#endif

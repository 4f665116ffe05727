#ifndef HARNESS_PROGRAM_WARNINGS_H
#define HARNESS_PROGRAM_WARNINGS_H

#include "harness/program/execution.h"

/* Why the run may not have tested what the user thinks it did, each with what to do. */
struct strings warnings_about(const struct execution *execution);

/* The one for a program that the shim could not get into, or NULL. The caller frees it. */
char *warning_if_unseen(const struct execution *execution);

#endif

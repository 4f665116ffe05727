/* The plain C program that goes with a failure. */
#ifndef HARNESS_CASE_VERDICT_PROGRAM_H
#define HARNESS_CASE_VERDICT_PROGRAM_H

#include "harness/case/definition.h"
#include "harness/case/journal.h"

/* It sets the variables, each NAME=value. NULL if it would take the shim. The caller frees it. */
char *program_for(const struct result *result, const struct planned_case *planned,
                  const struct journal *journal, const struct strings *variables);

#endif

/* The plain C program that goes with a failure. */
#ifndef HARNESS_CASE_VERDICT_PROGRAM_H
#define HARNESS_CASE_VERDICT_PROGRAM_H

#include "harness/case/definition.h"
#include "harness/case/journal.h"

/* NULL if it would take an injected fault or the ledger. The caller frees it. */
char *program_for(const struct result *result, const struct planned_case *planned,
                  const struct journal *journal, const char *variable);

#endif

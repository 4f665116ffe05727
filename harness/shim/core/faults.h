/* Fault points: counting their calls, and deciding which are to fail. Safe from any thread. */
#ifndef HARNESS_SHIM_CORE_FAULTS_H
#define HARNESS_SHIM_CORE_FAULTS_H

#include "harness/shared/control.h"
#include "harness/shared/points.h"

/* Counts a call if it is observed, and tells whether it is to fail. */
bool fault_fires(enum point point, const void *caller);

/* For a refusal that was decided elsewhere, but is to count as a failure at the point. */
void fault_note_failure(enum point point);

/* Adds every failure to that count too. Call it before any fault is armed. */
void fault_count_failures_in(_Atomic uint64_t *count);

/* What libfiu calls back: counts the call for each fault on the point, and tells if any is due. */
bool fault_decide(enum point point);

/* These are the members of struct shim_control. */
bool fault_arm(const struct fault *fault);
void fault_disarm_all(void);
uint64_t fault_calls(const char *pattern);
uint64_t fault_failures(const char *pattern);

#endif

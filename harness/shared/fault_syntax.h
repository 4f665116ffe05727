/*
 * Faults as people write them: POINT[:WHEN]. Linked into the shim too, so it never allocates.
 *
 *     always (or no WHEN)   every call
 *     once                  the first call
 *     N                     the Nth call
 *     N+                    the Nth call and all after it
 *     P% or P%@SEED         each call with a chance of P in 100
 */
#ifndef HARNESS_SHARED_FAULT_SYNTAX_H
#define HARNESS_SHARED_FAULT_SYNTAX_H

#include "harness/shared/control.h"

enum fault_syntax { FAULT_WELL_FORMED, FAULT_UNKNOWN_POINT, FAULT_BAD_WHEN };

/* Ignores letter case and blanks around the parts. `seed` is for a chance that names none. */
enum fault_syntax fault_read(const char *text, uint64_t seed, struct fault *fault);

#endif

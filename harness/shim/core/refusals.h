/* Noting what the machine refuses, as opposed to what a fault does. Nothing here changes errno. */
#ifndef HARNESS_SHIM_CORE_REFUSALS_H
#define HARNESS_SHIM_CORE_REFUSALS_H

#include "harness/shared/resource.h"

#include <stddef.h>

/* From now on, each refusal sets the bit of its resource there. */
void refusals_report_in(_Atomic unsigned *mask);

void refusal_note(enum resource resource);

/* Leaves out the sizes that cases ask for because no machine grants them. */
void refusal_note_bytes(enum resource resource, size_t bytes);

#endif

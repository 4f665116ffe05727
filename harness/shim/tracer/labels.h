/*
 * Once a policy may send ordinary memory to HBW, blocks from malloc, new and mmap get sites too,
 * so that a report can say whose a page is.
 */
#ifndef HARNESS_SHIM_TRACER_LABELS_H
#define HARNESS_SHIM_TRACER_LABELS_H

#include "harness/shared/record/pages.h"

/* Call these quietly, and not from inside a back end. */

/* When the whole process has come to be followed. It may be called again. */
void labels_start(void);

/* Names a range that was just bound after the block that it lies in. False if there is none. */
bool labels_name_range(struct range range);

#endif

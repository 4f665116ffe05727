/* This process's tree of regions. */
#ifndef HARNESS_OBSERVE_REGIONS_H
#define HARNESS_OBSERVE_REGIONS_H

#include "harness/shared/record/region_tree.h"

/*
 * For `ompact run`, in a SHIM_STARTER or a new child: starts an empty tree, whose root counts every
 * call. The thread stays in regions of the same names. `allocate` gives zeros or NULL, and may be
 * NULL for the library's own memory. Returns the root, or NULL.
 */
const struct region *regions_start_over(void *(*allocate)(size_t size));

#endif

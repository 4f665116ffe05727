/* One cause, one finding: a failure that a more basic one explains becomes a skip. */
#ifndef HARNESS_REPORT_BLOCKING_H
#define HARNESS_REPORT_BLOCKING_H

#include "harness/report/results.h"

/* It goes by the failures that have a trial. One shard of several leaves it to their merging. */
void results_block(struct results *results);

#endif

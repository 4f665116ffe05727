/* Each HBW node's moments: enough to tell what any smaller node would have met. Hold the lock. */
#ifndef HARNESS_SHARED_RECORD_HISTORY_H
#define HARNESS_SHARED_RECORD_HISTORY_H

#include "harness/shared/record/account.h"

/* Before the node's own count changes. */
void history_add(struct record *record, struct record_site *site, const struct placement *placement,
                 int64_t bytes);

/* Makes a moment of the changes so far, if enough time has passed. */
void history_tick(struct record *record, uint64_t now);

/* The same, however little time has passed. */
void history_close(struct record *record);

#endif

/*
 * Finds room on a full node before anything is refused for the lack of it: pages that were offered
 * with MADV_FREE, or went by a call that passed no wrapper. Like the kernel, it takes back only a
 * few more than are needed. Hold the record's lock.
 */
#ifndef HARNESS_SHARED_RECORD_AUDIT_H
#define HARNESS_SHARED_RECORD_AUDIT_H

#include "harness/shared/record/placing.h"

/* False if there is nothing more to find on these nodes. The holder is known to be alive. */
bool audit_nodes(const struct holder *holder, node_mask nodes);

/* Does that for as long as the write would be refused. */
void audit_for_write(const struct holder *holder, struct page *page, struct write write);

#endif

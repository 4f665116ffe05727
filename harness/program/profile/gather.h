/* What the parts that read the record share. */
#ifndef HARNESS_PROGRAM_PROFILE_GATHER_H
#define HARNESS_PROGRAM_PROFILE_GATHER_H

#include "harness/program/profile/model.h"

/* Static data, a stack or the like, and no call. */
static inline bool is_outside_blocks(const struct record_site *site)
{
    return site->stack.depth == 0 && site->id > SITE_ID_LIMIT - AREA_COUNT;
}

/* "rank 3", or else its program. NULL for none. The caller frees it. */
char *gather_process_name(const struct record *record, const struct record_process *process);

/* Names the site and its process. The amounts are left to the caller. */
struct holder_report gather_holder(const struct record *record, const struct record_site *site);

/* With the lock held, once the node has its `seconds`. */
void gather_memories(struct node_report *node, const struct record *record);

#endif

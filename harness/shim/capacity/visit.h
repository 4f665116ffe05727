/*
 * This process's visits to the node's account: each takes the lock, may look for touched pages, and
 * ends by carrying out what it found. Also decides how often to look.
 */
#ifndef HARNESS_SHIM_CAPACITY_VISIT_H
#define HARNESS_SHIM_CAPACITY_VISIT_H

#include "harness/shim/capacity/census.h"

struct visit {
    struct census census;
    int saved_errno;
};

/* At the start, and in a new child. The process may be NULL. */
void visits_start(struct record *record, struct record_process *process, bool is_real);

/* False, and then no end is due, if this process has no share in the node any more. */
bool visit_begin(struct visit *visit);

/* The same, and false also if it never had a share, or if no look is due. These are cheap. */
bool visit_begin_if_holder(struct visit *visit);
bool visit_begin_if_due(struct visit *visit);

/* Does not return if this process was the victim. */
void visit_end(struct visit *visit);

/* Makes this process one of those who share the node. */
void visit_join(struct visit *visit);

void visit_look(struct visit *visit);

/* Looks if that is due, or is worth it for a change of this size. */
void visit_look_before(struct visit *visit, size_t size);

/* After a change that left this many more pages untouched, or fewer. */
void visit_note_untouched(int64_t pages);

#endif

/*
 * Every change of the node's account is a transaction: it takes the lock, may look for touched
 * pages, and ends by carrying out what it found. This also decides how often to look.
 */
#ifndef HARNESS_SHIM_CAPACITY_TRANSACTION_H
#define HARNESS_SHIM_CAPACITY_TRANSACTION_H

#include "harness/shared/record/record.h"

/* At the start, and in a new child. The process may be NULL. */
void transaction_start_process(struct record *record, struct record_process *process, bool is_real);

/* False, and then no end is due, if this process has no share in the node any more. */
bool transaction_begin(void);

/* The same, and false also if it never had a share, or if no look is due. These are cheap. */
bool transaction_begin_if_holder(void);
bool transaction_begin_if_due(void);

/* Adds to the timeline and kills the victim. Does not return if that is this process. */
void transaction_end(void);

/* Makes this process one of those who share the node. */
void transaction_join(void);

void transaction_look(void);

/* Looks if that is due, or is worth it for a change of this size. */
void transaction_look_before(size_t size);

/* After a change that left this many more pages untouched, or fewer. */
void transaction_note_untouched(int64_t pages);

#endif

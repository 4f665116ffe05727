/*
 * This process's transactions to the node's account: each takes the lock, may look for touched
 * pages, and ends by carrying out what it found. Also decides how often to look.
 */
#ifndef HARNESS_SHIM_CAPACITY_TRANSACTION_H
#define HARNESS_SHIM_CAPACITY_TRANSACTION_H

#include "harness/shim/capacity/page_scan.h"

struct transaction {
    struct page_scan scan;
    int saved_errno;
};

/* At the start, and in a new child. The process may be NULL. */
void transactions_start(struct record *record, struct record_process *process, bool is_real);

/* False, and then no end is due, if this process has no share in the node any more. */
bool transaction_begin(struct transaction *transaction);

/* The same, and false also if it never had a share, or if no look is due. These are cheap. */
bool transaction_begin_if_holder(struct transaction *transaction);
bool transaction_begin_if_due(struct transaction *transaction);

/* Does not return if this process was the victim. */
void transaction_end(struct transaction *transaction);

/* Makes this process one of those who share the node. */
void transaction_join(struct transaction *transaction);

void transaction_look(struct transaction *transaction);

/* Looks if that is due, or is worth it for a change of this size. */
void transaction_look_before(struct transaction *transaction, size_t size);

/* After a change that left this many more pages untouched, or fewer. */
void transaction_note_untouched(int64_t pages);

#endif

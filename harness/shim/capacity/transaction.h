/*
 * Every change of the model is a transaction: it takes the record's lock, may look for written
 * pages, and ends by carrying out what it found. This also decides how often to look.
 */
#ifndef HARNESS_SHIM_CAPACITY_TRANSACTION_H
#define HARNESS_SHIM_CAPACITY_TRANSACTION_H

#include "harness/shared/record/look.h"

/* This process. Its `process` is NULL outside a run. */
extern struct holder own;

/* At the start, and in a new child. The process may be NULL. */
void transaction_start_process(struct record *record, struct record_process *process);

/* False, and then no end is due, if this process has no share in the machine any more. */
bool transaction_begin(void);

/* The same, and false also if it never had a share, or if no look is due. These are cheap. */
bool transaction_begin_if_holder(void);
bool transaction_begin_if_due(void);

/* Adds to the timeline and kills the victim. Does not return if that is this process. */
void transaction_end(void);

/* Makes this process one of those who share the machine. */
void transaction_join(void);

bool transaction_is_fatal(void);

void transaction_look(enum effort effort);

/* Looks if that is due, or is worth it before a change to so many pages. */
void transaction_look_before(uint64_t pages);

/* After a change that brought this many more pages into play. */
void transaction_note_pages(uint64_t pages);

#endif

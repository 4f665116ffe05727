/* The processes that share the machine, from their start to their end. Hold the record's lock. */
#ifndef HARNESS_SHARED_RECORD_HOLDERS_H
#define HARNESS_SHARED_RECORD_HOLDERS_H

#include "harness/shared/record/account.h"

/* Makes it one of those who share the capacity, if it is not yet. */
void holder_join(const struct holder *holder);

/* The process has ended: all that it held is free again. */
void holder_retire(const struct holder *holder);

/* Retires one whose memory went without a last look: it was killed, or ran exec. */
void holder_write_off(const struct holder *holder);

/* Writes off all that have died or run exec unnoticed. */
void holders_bury(struct record *record, const struct record_process *except);

/* Before fork: gives the child the same pages, which both then share. */
void holder_copy_to_child(const struct holder *own, struct record_process *child);

/* Adds to the timeline, and retires the victim. Returns that, or NULL. Its signal is still due. */
struct record_process *findings_settle(struct record *record);

#endif

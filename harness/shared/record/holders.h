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

/* Whether it has died, or was a forked child and has run exec. */
bool holder_has_gone(const struct record_process *process);

/* Whether a process lives with which it may share pages since a fork. */
bool holder_has_relatives(const struct holder *holder);

/* Whether it has a block of huge pages that is not wholly written. */
bool holder_awaits_huge_page(const struct holder *holder);

/* Writes off all that have died or run exec unnoticed. */
void holders_bury(struct record *record, const struct record_process *except);

/* Before fork: gives the child the same pages, which both then share. */
void holder_copy_to_child(const struct holder *own, struct record_process *child);

/* None if the process is 0. */
struct due_signal {
    pid_t process;
    int number;
};

/* Adds to the timeline, and retires the victim. Returns what that is still to be sent. */
struct due_signal findings_settle(struct record *record);
void signal_send(struct due_signal signal);

#endif

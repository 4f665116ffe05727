/*
 * Finds the pages that have been written since the last look, and does with each what the kernel
 * would have done at the write. Hold the record's lock, and settle the findings afterwards.
 */
#ifndef HARNESS_SHARED_RECORD_LOOK_H
#define HARNESS_SHARED_RECORD_LOOK_H

#include "harness/shared/record/pages.h"

enum effort {
    IF_WORTH_IT, /* Only if the process has had page faults enough to pay for the search. */
    IF_FAULTED,
    URGENTLY, /* Like the next, but done once the faults are explained. */
    THOROUGHLY,
};

/* How many of the process's faults so far no look has seen. */
uint64_t unseen_faults(const struct record_process *process, uint64_t faults);

/* `faults` is the process's count so far. Returns whether any page was found. */
bool look_at(const struct holder *holder, uint64_t faults, enum effort effort);

/* For pages that were not followed at the last look, or have to be right whatever it costs. */
void look_at_range(const struct holder *holder, struct range range);

/* Looks at the other processes, after retiring those that have died. */
void look_at_others(struct record *record, const struct record_process *own, enum effort effort);

/* Those that wait now wrote their pages before those that run, and so come first to a node. */
void look_at_sleepers(struct record *record, const struct record_run *run);

/* On a real machine, after pages may have been moved. */
void look_for_moves(const struct holder *holder, struct range range);

#endif

/*
 * The history of an HBW node. A moment is stored as one line of text, because a run has thousands:
 *
 *     NANOSECONDS IN_USE WRITTEN OUTCOME SPREAD HOLDER=BYTES...
 *
 * WRITTEN and HOLDER count the node's holders from 0, and only those that changed are listed.
 * WRITTEN and OUTCOME are "-" if nothing grew.
 */
#ifndef HARNESS_PROGRAM_PROFILE_HISTORY_H
#define HARNESS_PROGRAM_PROFILE_HISTORY_H

#include "harness/program/profile/model.h"

struct change_report {
    size_t holder;
    uint64_t held;
};

/* As `struct moment` of the record. */
struct moment_report {
    uint64_t nanoseconds;
    uint64_t in_use;
    uint64_t written; /* Or NO_COUNT. */
    enum exhaustion_outcome outcome;
    uint64_t spread;
    struct change_report *changes;
    size_t change_count;
};

struct history {
    struct moment_report *moments;
    size_t count;
};

/* "sigkill". NULL for OUTCOME_NONE. */
const char *outcome_name(enum exhaustion_outcome outcome);

void history_append(struct memory_report *memory, const struct moment_report *moment);

/* Into a zeroed struct, which is to be freed even on failure. */
bool history_read(struct history *history, const struct memory_report *memory, char **error);
void history_free(struct history *history);
#define AUTO_HISTORY __attribute__((cleanup(history_free)))

#endif

/* Learning from /proc which memory a process has. Hold the record's lock. */
#ifndef HARNESS_SHARED_RECORD_MAPPINGS_H
#define HARNESS_SHARED_RECORD_MAPPINGS_H

#include "harness/shared/record/pages.h"

#define FOLLOWED_SIZE_MAX ((size_t)128 << 30)

/* False for a size that is only a reservation, and would fill the record. That is noted. */
bool mapping_is_followable(struct record *record, size_t size);

/* Starts to follow the pages of a range, whatever their protection. */
void mappings_follow(const struct holder *holder, struct range range);

/* The same for all that the process can write to, but for ompact's own memory. */
void mappings_follow_all(const struct holder *holder);

/* The same for a range, if it is memory that other processes can map too. */
void mappings_follow_shared(const struct holder *holder, struct range range);

/* In the order of their addresses. */
void mappings_each(const struct holder *holder, void (*visit)(struct range range, void *context),
                   void *context);

#endif

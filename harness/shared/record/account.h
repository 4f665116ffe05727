/* The node's HBW account: who holds what, the peak, and the timeline. Hold the record's lock. */
#ifndef HARNESS_SHARED_RECORD_ACCOUNT_H
#define HARNESS_SHARED_RECORD_ACCOUNT_H

#include "harness/shared/record/record.h"

/* A process whose share is being worked on. */
struct holder {
    struct record *record;
    struct record_process *process;
};

/* Bytes that neither are in use nor were promised. */
uint64_t account_room(const struct record *record);

/* Each takes a change, which may be negative. The site may be NULL. */
void account_add_hbw(const struct holder *holder, struct record_site *site, int64_t bytes);
void account_add_elsewhere(const struct holder *holder, int64_t bytes);
void account_add_promised(const struct holder *holder, int64_t bytes);

/* After changes. `unserved` bytes were wanted too, but went nowhere. */
void account_sample(struct record *record, uint64_t unserved);

/* Only the first time that HBW runs out is kept. */
void account_note_exhaustion(const struct holder *holder, enum exhaustion_outcome outcome,
                             record_ref site, uint64_t size);

/* What a site held when HBW ran out, or else at the peak. */
uint64_t account_held_then(const struct record *record, const struct record_site *site);

#endif

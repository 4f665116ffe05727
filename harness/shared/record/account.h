/* The machine's HBW account: who holds what, the peak, and the timeline. Hold the record's lock. */
#ifndef HARNESS_SHARED_RECORD_ACCOUNT_H
#define HARNESS_SHARED_RECORD_ACCOUNT_H

#include "harness/shared/record/record.h"

/* A process whose share is being worked on. */
struct holder {
    struct record *record;
    struct record_process *process;
};

/* Where a page goes. */
struct placement {
    uint8_t node;                    /* NODES_MAX if it fits nowhere. */
    uint8_t wanted;                  /* Where it would go if there were room everywhere. */
    uint8_t spread;                  /* How many HBW nodes it may try; 0 if no write brought it. */
    enum exhaustion_outcome outcome; /* If those are full. */
};

static inline bool node_is_hbw(const struct record *record, unsigned node)
{
    return node < NODES_MAX && (record->shape.hbw & node_bit(node)) != 0;
}

/* Whole pages of some HBW nodes that neither are in use nor were promised, in bytes. */
uint64_t account_room(const struct record *record, node_mask nodes);
uint64_t account_least_room(const struct record *record);

/* Each takes a change, which may be negative. The site may be NULL. */
void account_add(const struct holder *holder, struct record_site *site,
                 const struct placement *placement, int64_t bytes);
void account_add_fallen_back(const struct holder *holder, int64_t bytes);
void account_add_promised(const struct holder *holder, int64_t bytes);

/* Bytes that were wanted on a node, but went nowhere. */
void account_add_unserved(struct record *record, unsigned node, uint64_t bytes);

/* Adds to the timeline, after changes. */
void account_sample(struct record *record);

/* Only the first time that HBW runs out is kept. The site and the process may be NULL. */
void account_note_exhaustion(const struct holder *holder, enum exhaustion_outcome outcome,
                             unsigned node, const struct record_site *site);

/* What a site held when HBW ran out, or else at the peak. */
uint64_t account_held_then(const struct record *record, const struct record_site *site);

#endif

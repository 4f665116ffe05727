/* What a real kernel's counters tell of its HBW nodes. Hold the record's lock. */
#ifndef HARNESS_PROGRAM_REAL_NODES_H
#define HARNESS_PROGRAM_REAL_NODES_H

#include "harness/shared/record/account.h"

struct real_node {
    uint64_t used_at_start;
    uint64_t used;
    uint64_t spills_at_start; /* In pages. */
    uint64_t spills;
    uint64_t handed_out; /* Pages, since the machine started. */
    uint64_t free;
    uint64_t least_free;
    uint64_t dips[2];     /* How low `free` may have been between the last three readings. */
    uint64_t last_excess; /* Of `used` over what the model knew of, at the last look. */
    uint64_t unseen;      /* What has been put down to the stranger. */
};

struct real_nodes {
    struct holder stranger; /* Stands for all processes that are not followed, once needed. */
    record_ref run;
    uint64_t kills; /* For lack of memory, as far as they are accounted for. */
    bool lacked_ordinary_memory;
    struct real_node node[NODES_MAX];
};

void real_nodes_start(struct real_nodes *nodes, struct record *record,
                      const struct record_run *run);

/* Before a look: reads the counters, and settles for the processes that have died. */
void real_nodes_read(struct real_nodes *nodes);

/* After it: counts what the look cannot explain. That is ours only in a guest. */
void real_nodes_add_unseen(struct real_nodes *nodes);

#endif

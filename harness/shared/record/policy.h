/* The kernel's memory policies, and the node that each chooses for a page. Hold the lock. */
#ifndef HARNESS_SHARED_RECORD_POLICY_H
#define HARNESS_SHARED_RECORD_POLICY_H

#include "harness/shared/record/account.h"

/* As the kernel numbers them. Older headers lack some. */
enum { MODE_DEFAULT, MODE_PREFERRED, MODE_BIND, MODE_INTERLEAVE, MODE_LOCAL, MODE_PREFERRED_MANY };

/* Its number, or -1 if the record has no room for another. */
int policy_number(struct record *record, struct policy policy);

/* What else decides where a page goes. */
struct demand {
    const struct policy *policy;
    unsigned home;
    uintptr_t address;
    bool is_huge; /* It stands in for part of a huge page. */
};

struct placement policy_place(const struct record *record, struct demand demand);

/* Whether it leaves every page on the writer's own node, as libnuma's probe at its start does. */
bool policy_acts_as_default(const struct shape *shape, const struct policy *policy);

/* What a full node means under the run's --when-full. */
enum exhaustion_outcome policy_outcome(const struct record *record, bool is_bound, bool is_huge);

/* The one that the kernel would try first from a node, or NODES_MAX if the mask is empty. */
unsigned node_nearest(const struct shape *shape, unsigned from, node_mask nodes);

/* Counts round the mask, which is not empty. */
unsigned node_by_turn(node_mask nodes, uint64_t turn);

unsigned node_of_processor(const struct shape *shape, unsigned processor);

#endif

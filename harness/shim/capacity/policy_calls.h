/*
 * The kernel's calls on memory policy, answered by the model. Each takes the call's arguments, and
 * gives its result or a negative error number. They have to be inside a transaction.
 */
#ifndef HARNESS_SHIM_CAPACITY_POLICY_CALLS_H
#define HARNESS_SHIM_CAPACITY_POLICY_CALLS_H

#include "harness/shared/record/pages.h"

/* A mask as the calls take it, with one more than its number of bits. */
struct user_mask {
    unsigned long *words;
    unsigned long limit;
};

struct named_nodes {
    node_mask nodes;
    node_mask relative; /* What they stand for under MPOL_F_RELATIVE_NODES. */
    bool has_far_nodes; /* From NODES_MAX on, where none exists. */
};

long mask_read(struct user_mask mask, struct named_nodes *named);

long model_set_mempolicy(int mode, struct user_mask mask);
long model_get_mempolicy(int *mode, struct user_mask mask, uintptr_t address, unsigned long flags);
long model_mbind(struct range range, int mode, struct user_mask mask, unsigned flags);

#endif

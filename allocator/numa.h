/*
 * What the kernel knows of NUMA nodes. It is asked directly, so that libnuma is not needed.
 * A kernel without NUMA, or a container that forbids these calls, answers with no nodes.
 */
#ifndef ALLOCATOR_NUMA_H
#define ALLOCATOR_NUMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A bit for each of the first NODES_MAX nodes. The rest of the word is for subspace handles. */
typedef uint64_t node_set;
enum { NODES_MAX = 60 };
#define EVERY_NODE ((UINT64_C(1) << NODES_MAX) - 1)

enum { NUMA_BATCH = 512 }; /* Pages that one query may ask about. */

static inline int nodes_count(node_set nodes)
{
    return __builtin_popcountll(nodes);
}

/* The set of just the index-th node of nodes, from 0; empty if there are fewer. */
node_set nodes_pick(node_set nodes, size_t index);

size_t page_size(void);

node_set numa_allowed_nodes(void);
node_set numa_callers_node(void);

/* The nodes that the policy of this address names. */
node_set numa_policy_nodes(const void *address);

/* Each sets the policy of whole pages, and moves those that are already resident. */
bool numa_prefer(void *start, size_t size, node_set node);
bool numa_bind(void *start, size_t size, node_set nodes);
bool numa_interleave(void *start, size_t size, node_set nodes);
void numa_copy_policy(void *start, size_t size, const void *model);

/* Whether all of these touched pages are on the nodes, or could be moved there. */
bool numa_gather(void **pages, size_t count, node_set nodes);

#endif

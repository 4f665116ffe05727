/*
 * Which nodes have high-bandwidth or large-capacity memory, for a machine without memkind. They
 * are found once, by memkind's rules and variables, and without using the heap.
 */
#ifndef ALLOCATOR_TOPOLOGY_H
#define ALLOCATOR_TOPOLOGY_H

#include "allocator/numa.h"

enum tier { TIER_HIGH_BW, TIER_LARGE_CAP, TIER_COUNT };

/* Only nodes that the process may use. */
node_set topology_nodes(enum tier tier);

/* Those of them that are nearest to the caller; all of them if the kernel does not tell. */
node_set topology_nearest(enum tier tier);

#endif

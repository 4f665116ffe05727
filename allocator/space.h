/* Memory spaces: which kind of memory serves each, and on which nodes (its storage resources). */
#ifndef ALLOCATOR_SPACE_H
#define ALLOCATOR_SPACE_H

#include "allocator/abi.h"
#include "allocator/backend.h"
#include "allocator/numa.h"
#include "allocator/traits.h"

/* The default, constant and low-latency spaces are all ordinary memory. */
enum memory { MEMORY_ORDINARY, MEMORY_HIGH_BW, MEMORY_LARGE_CAP, MEMORY_COUNT };

struct space {
    enum memory memory;
    node_set subset; /* Empty for a whole space. */
};

/* False for a number that is no space. */
bool space_from_handle(space_handle handle, struct space *space);

/* A subspace's handle holds all there is to know of it, since OpenMP has no way to destroy one. */
space_handle space_subset_handle(enum memory memory, node_set subset);

/* The best kind that the machine offers for these traits. If none, it says so, once. */
enum kind space_kind(enum memory memory, const struct traits *traits);

/* Never empty for memory that the machine has: where the kernel will not tell, it is node 0. */
node_set space_nodes(struct space space);

#endif

/* What follows from a shape, and the shape of this machine. */
#ifndef HARNESS_TOPOLOGY_NODES_H
#define HARNESS_TOPOLOGY_NODES_H

#include "harness/topology/lists.h"

enum { DISTANCE_LOCAL = 10, DISTANCE_REMOTE = 20 };

/* As the firmware's table (HMAT) gives it. memkind takes 200 GiB/s or more to mean HBW. */
struct node_speed {
    unsigned gibibytes_per_second;
    unsigned nanoseconds;
};

static inline unsigned nodes_count_of(node_mask nodes)
{
    return (unsigned)__builtin_popcountll(nodes);
}

/* These two need at least one. */
static inline unsigned nodes_first(node_mask nodes)
{
    return (unsigned)__builtin_ctzll(nodes);
}

static inline unsigned nodes_last(node_mask nodes)
{
    return NODES_MAX - 1 - (unsigned)__builtin_clzll(nodes);
}

node_mask nodes_with_processors(const struct shape *shape);
node_mask nodes_with_memory(const struct shape *shape);
struct processor_set nodes_processors(const struct shape *shape);

/* The processor must be one of the shape's. */
unsigned node_having(const struct shape *shape, unsigned processor);

/* The total, or CAPACITY_UNLIMITED. */
uint64_t nodes_size(const struct shape *shape, node_mask nodes);

/* The nodes with processors that are nearest to this one. */
node_mask node_initiators(const struct shape *shape, unsigned node);
struct node_speed node_speed(const struct shape *shape, unsigned node);

bool nodes_are_alike(const struct shape *a, const struct shape *b);

/* Puts an HBW node without processors above the others. False if there is no number left. */
bool nodes_add_hbw(struct shape *shape, uint64_t size);

void nodes_resize_hbw(struct shape *shape, uint64_t size);

/* The real nodes, none of them marked as HBW. */
struct shape nodes_of_this_machine(void);

/* Which of those are HBW, on a machine that is known to have some. */
node_mask nodes_really_hbw(const struct shape *real);

#endif

/* The NUMA nodes of the machine that a program is shown. */
#ifndef HARNESS_SHARED_RECORD_SHAPE_H
#define HARNESS_SHARED_RECORD_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

#define CAPACITY_UNLIMITED UINT64_MAX

enum { NODES_MAX = 64, PROCESSORS_MAX = 1024 };

typedef uint64_t node_mask;

/* Laid out like the C library's cpu_set_t. */
struct processor_set {
    uint64_t words[PROCESSORS_MAX / 64];
};

struct shape_node {
    uint64_t size; /* That of an HBW node may be CAPACITY_UNLIMITED. */
    struct processor_set processors;
    uint8_t distances[NODES_MAX];
};

struct shape {
    node_mask nodes;
    node_mask hbw;           /* Only these can fill up. */
    node_mask memoryless;    /* Filled in for the record. */
    bool invents_processors; /* They are another machine's, and not the real ones. */
    struct shape_node node[NODES_MAX];
};

static inline node_mask node_bit(unsigned node)
{
    return UINT64_C(1) << node;
}

/* The lowest node of the mask from `first` on, or NODES_MAX. */
static inline unsigned node_from(node_mask mask, unsigned first)
{
    return first < NODES_MAX && mask >> first != 0
               ? first + (unsigned)__builtin_ctzll(mask >> first)
               : NODES_MAX;
}

/* Those that a page can lie on, and a policy can name. */
static inline node_mask nodes_allowed(const struct shape *shape)
{
    return shape->nodes & ~shape->memoryless;
}

static inline bool processor_is_in(const struct processor_set *set, unsigned processor)
{
    return (set->words[processor / 64] >> processor % 64 & 1) != 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name. */
#define EACH_NODE(node, mask) \
    for (unsigned node = node_from(mask, 0); node < NODES_MAX; node = node_from(mask, node + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

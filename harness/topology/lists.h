/* Sets of processors and of nodes, as the kernel and its users write them. */
#ifndef HARNESS_TOPOLOGY_LISTS_H
#define HARNESS_TOPOLOGY_LISTS_H

#include "harness/base/text.h"
#include "harness/shared/record/shape.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name. */
#define EACH_PROCESSOR(processor, set)                                    \
    for (unsigned processor = 0; processor < PROCESSORS_MAX; processor++) \
        if (processor_is_in(set, processor))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void processors_add(struct processor_set *set, unsigned processor)
{
    set->words[processor / 64] |= UINT64_C(1) << processor % 64;
}

static inline struct processor_set nodes_as_set(node_mask nodes)
{
    return (struct processor_set){ { nodes } };
}

unsigned processors_count(const struct processor_set *set);

/* One more than the highest of them. */
unsigned processors_span(const struct processor_set *set);

/* Adds "0-3,8" or "0 1 2 3 8" to the set. Each number must be new, and below the limit. */
bool list_parse(const char *list, unsigned limit, struct processor_set *set, char **error);

/* "0-3,8". The caller frees these. */
char *list_of_processors(const struct processor_set *set);
char *list_of_nodes(node_mask nodes);

/* "f,0000010f", for a mask of so many bits. */
char *list_as_mask(const struct processor_set *set, unsigned bits);

#endif

#include "harness/topology/nodes.h"

#include <string.h>

node_mask nodes_with_processors(const struct shape *shape)
{
    node_mask nodes = 0;

    EACH_NODE (node, shape->nodes)
        nodes |= processors_count(&shape->node[node].processors) > 0 ? node_bit(node) : 0;
    return nodes;
}

node_mask nodes_with_memory(const struct shape *shape)
{
    node_mask nodes = 0;

    EACH_NODE (node, shape->nodes)
        nodes |= shape->node[node].size > 0 ? node_bit(node) : 0;
    return nodes;
}

struct processor_set nodes_processors(const struct shape *shape)
{
    struct processor_set all = { 0 };

    EACH_NODE (node, shape->nodes)
        for (size_t i = 0; i < COUNT_OF(all.words); i++)
            all.words[i] |= shape->node[node].processors.words[i];
    return all;
}

unsigned node_having(const struct shape *shape, unsigned processor)
{
    unsigned node = 0;

    while (!processor_is_in(&shape->node[node].processors, processor))
        node++;
    return node;
}

uint64_t nodes_size(const struct shape *shape, node_mask nodes)
{
    uint64_t total = 0;

    EACH_NODE (node, nodes)
        if (__builtin_add_overflow(total, shape->node[node].size, &total))
            return CAPACITY_UNLIMITED;
    return total;
}

node_mask node_initiators(const struct shape *shape, unsigned node)
{
    const node_mask candidates = nodes_with_processors(shape);
    node_mask nearest = 0;
    unsigned shortest = UINT8_MAX;

    if ((candidates & node_bit(node)) != 0)
        return node_bit(node);
    EACH_NODE (from, candidates) {
        const unsigned distance = shape->node[from].distances[node];

        if (distance <= shortest) {
            nearest = (distance == shortest ? nearest : 0) | node_bit(from);
            shortest = distance;
        }
    }
    return nearest;
}

struct node_speed node_speed(const struct shape *shape, unsigned node)
{
    if ((shape->hbw & node_bit(node)) != 0)
        return (struct node_speed){ 400, 100 };
    if (processors_count(&shape->node[node].processors) > 0)
        return (struct node_speed){ 100, 80 };
    return (struct node_speed){ 30, 250 };
}

/* The size of real ordinary memory limits nothing, and a hypervisor may change it at any time. */
bool nodes_are_alike(const struct shape *a, const struct shape *b)
{
    bool are_alike =
        a->nodes == b->nodes && a->hbw == b->hbw && a->invents_processors == b->invents_processors;

    EACH_NODE (node, a->nodes) {
        const struct shape_node *x = &a->node[node], *y = &b->node[node];
        const bool size_counts = a->invents_processors || (a->hbw & node_bit(node)) != 0;

        are_alike &= (x->size == y->size || !size_counts) &&
                     memcmp(&x->processors, &y->processors, sizeof x->processors) == 0 &&
                     memcmp(x->distances, y->distances, sizeof x->distances) == 0;
    }
    return are_alike;
}

bool nodes_add_hbw(struct shape *shape, uint64_t size)
{
    const unsigned added = nodes_last(shape->nodes) + 1;

    if (added == NODES_MAX)
        return false;
    EACH_NODE (node, shape->nodes)
        shape->node[node].distances[added] = shape->node[added].distances[node] = DISTANCE_REMOTE;
    shape->node[added].distances[added] = DISTANCE_LOCAL;
    shape->node[added].size = size;
    shape->nodes |= node_bit(added);
    shape->hbw |= node_bit(added);
    return true;
}

void nodes_resize_hbw(struct shape *shape, uint64_t size)
{
    EACH_NODE (node, shape->hbw)
        shape->node[node].size = size;
}

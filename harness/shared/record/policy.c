#include "harness/shared/record/policy.h"

#include "harness/shared/record/kernel.h"

#include <limits.h>
#include <string.h>

int policy_number(struct record *record, struct policy policy)
{
    uint32_t number = 0;

    for (; number <= record->last_policy; number++) {
        const struct policy *known = &record->policies[number];

        if (known->mode == policy.mode && known->flags == policy.flags &&
            known->nodes == policy.nodes && known->named == policy.named)
            return (int)number;
    }
    if (number == POLICIES_MAX)
        return -1;
    record->policies[number] = policy;
    record->last_policy = number;
    return (int)number;
}

/* Among equals, the kernel likes a higher number, and a node without processors. */
unsigned node_nearest(const struct shape *shape, unsigned from, node_mask nodes)
{
    unsigned nearest = NODES_MAX;
    unsigned least = UINT_MAX;

    if ((nodes & node_bit(from)) != 0)
        return from;
    EACH_NODE (node, nodes) {
        const unsigned cost = (unsigned)shape->node[from].distances[node] + (node < from) +
                              ((shape->hbw & node_bit(node)) == 0);

        if (cost < least) {
            least = cost;
            nearest = node;
        }
    }
    return nearest;
}

unsigned node_by_turn(node_mask nodes, uint64_t turn)
{
    for (turn %= (unsigned)__builtin_popcountll(nodes); turn > 0; turn--)
        nodes &= nodes - 1;
    return node_from(nodes, 0);
}

unsigned node_of_processor(const struct shape *shape, unsigned processor)
{
    EACH_NODE (node, shape->nodes) {
        if (processor < PROCESSORS_MAX && processor_is_in(&shape->node[node].processors, processor))
            return node;
    }
    return node_from(shape->nodes, 0) % NODES_MAX;
}

bool policy_acts_as_default(const struct shape *shape, const struct policy *policy)
{
    static const struct processor_set none;

    if (policy->mode != MODE_BIND && policy->mode != MODE_PREFERRED_MANY)
        return policy->mode == MODE_DEFAULT || policy->mode == MODE_LOCAL;
    EACH_NODE (node, shape->nodes & ~policy->nodes) {
        if (memcmp(&shape->node[node].processors, &none, sizeof(none)) != 0)
            return false;
    }
    return true;
}

enum exhaustion_outcome policy_outcome(const struct record *record, bool is_bound, bool is_huge)
{
    static const enum exhaustion_outcome forced[] = {
        [WHEN_FULL_NULL] = OUTCOME_NULL,
        [WHEN_FULL_SPILL] = OUTCOME_SPILL,
        [WHEN_FULL_KILL] = OUTCOME_SIGKILL,
    };

    if (record->when_full != WHEN_FULL_KERNEL)
        return forced[record->when_full];
    if (is_huge)
        return is_bound ? OUTCOME_SIGBUS : OUTCOME_NULL;
    return is_bound ? OUTCOME_SIGKILL : OUTCOME_SPILL;
}

/* A request that would get NULL was let in beforehand, and its last page must not spill. */
static node_mask nodes_with_room(const struct record *record, enum exhaustion_outcome outcome)
{
    const uint64_t needed = outcome == OUTCOME_NULL ? 1 : kernel_page_size();
    node_mask nodes = nodes_allowed(&record->shape);

    EACH_NODE (node, record->shape.hbw) {
        if (record->memories[node].in_use + needed > record->shape.node[node].size)
            nodes &= ~node_bit(node);
    }
    return nodes;
}

struct placement policy_place(const struct record *record, struct demand demand)
{
    const struct shape *shape = &record->shape;
    const int mode = demand.policy->mode;
    const bool has_mask = mode == MODE_BIND || mode == MODE_PREFERRED_MANY;
    const node_mask first = has_mask ? demand.policy->nodes : nodes_allowed(shape);
    const node_mask last = mode == MODE_BIND ? first : nodes_allowed(shape);
    const unsigned from = mode == MODE_PREFERRED || mode == MODE_INTERLEAVE
                              ? node_by_turn(demand.policy->nodes,
                                             demand.address >> __builtin_ctzl(kernel_page_size()))
                              : demand.home;
    const enum exhaustion_outcome outcome =
        policy_outcome(record, (last & ~shape->hbw) == 0, demand.is_huge);
    const node_mask open = nodes_with_room(record, outcome);
    const unsigned wanted = node_nearest(shape, from, first);
    unsigned node = node_nearest(shape, from, first & open);

    if (node_is_hbw(record, wanted) && !node_is_hbw(record, node)) {
        if (outcome == OUTCOME_SIGKILL || outcome == OUTCOME_SIGBUS)
            node = NODES_MAX;
        else if (node == NODES_MAX)
            node = node_nearest(shape, from, open);
    }

    const int spread = has_mask ? __builtin_popcountll(first & shape->hbw) : 1;
    return (struct placement){ (uint8_t)node, (uint8_t)wanted, (uint8_t)spread, outcome };
}

#include "allocator/layout.h"

#include "allocator/bits.h"
#include "allocator/partitioner.h"

/* Deals out parts of at least part_size, in whole pages, to the nodes in turn. */
static bool deal(char *block, size_t size, size_t part_size, node_set nodes)
{
    const size_t step = round_up(smaller(part_size, size), page_size());
    const size_t node_count = (size_t)nodes_count(nodes);

    for (size_t done = 0, turn = 0; done < size; done += step, turn++) {
        const size_t length = smaller(step, size - done);

        if (!numa_prefer(block + done, length, nodes_pick(nodes, turn % node_count)))
            return false;
    }
    return true;
}

bool layout_standard(const struct allocator *allocator, char *block, size_t size)
{
    const node_set nodes = allocator->nodes;
    const size_t part_size = allocator->traits.part_size;

    switch (allocator->traits.partition) {
    case PARTITION_BLOCKED:
        return deal(block, size, (size - 1) / (size_t)nodes_count(nodes) + 1, nodes);
    case PARTITION_INTERLEAVED:
        return part_size > page_size() ? deal(block, size, part_size, nodes)
                                       : numa_interleave(block, size, nodes);
    default: {
        const node_set near = numa_callers_node() & nodes;
        return numa_prefer(block, size, near != 0 ? near : nodes_pick(nodes, 0));
    }
    }
}

static bool bind_parts(const struct partition *partition, char *block)
{
    for (size_t i = 0; i < partition->count; i++) {
        const struct part part = partition->parts[i];

        if (part.size > 0 && !numa_prefer(block, part.size, part.node))
            return false;
        block += part.size;
    }
    return true;
}

/* A longer lifetime only permits reusing a partition, so each block gets a fresh one. */
bool layout_by_partitioner(const struct allocator *allocator, char *block, size_t size)
{
    const struct partitioner *partitioner = allocator->traits.partitioner;
    struct partition partition = { .resources = allocator->nodes };

    partitioner->compute(allocator->space_as_given, size, allocator->traits.partitioner_arg,
                         &partition);
    const bool done = partition_covers(&partition, size) &&
                      (!(allocator->treatment & TREAT_PLACE) || bind_parts(&partition, block));
    if (partitioner->release != NULL)
        partitioner->release(&partition);
    partition_destroy(&partition); /* The release procedure need not have. */
    return done;
}

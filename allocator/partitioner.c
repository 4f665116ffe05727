#include "allocator/partitioner.h"

#include <stdlib.h>

void partition_init(struct partition *partition, size_t count, const void *user_data)
{
    partition->user_data = user_data;
    partition->parts = calloc(count, sizeof *partition->parts);
    partition->count = partition->parts == NULL ? 0 : count;
}

void partition_destroy(struct partition *partition)
{
    free(partition->parts);
    *partition = (struct partition){ .resources = partition->resources };
}

bool partition_set_part(struct partition *partition, size_t index, int resource, size_t size)
{
    const node_set node = nodes_pick(partition->resources, (size_t)resource);

    if (node == 0 || index >= partition->count)
        return false;
    if (index + 1 < partition->count && size % page_size() != 0)
        return false;
    partition->parts[index] = (struct part){ node, size };
    return true;
}

bool partition_covers(const struct partition *partition, size_t size)
{
    for (size_t i = 0; i < partition->count; i++)
        if (__builtin_sub_overflow(size, partition->parts[i].size, &size))
            return false;
    return size == 0;
}

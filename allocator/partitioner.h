/* The partitioners of OpenMP 6.0: a program's own rule for dividing a block among nodes. */
#ifndef ALLOCATOR_PARTITIONER_H
#define ALLOCATOR_PARTITIONER_H

#include "allocator/abi.h"
#include "allocator/numa.h"

struct part {
    node_set node;
    size_t size;
};

/* omp_mempartition_t. Only we create one, so programs never need its size. */
struct partition {
    node_set resources;
    const void *user_data;
    size_t count;
    struct part *parts;
};

typedef void partition_compute_proc(space_handle space, size_t size, uintptr_t argument,
                                    struct partition *partition);
typedef void partition_release_proc(struct partition *partition);

/* omp_mempartitioner_t, which lives in the program's memory. */
struct partitioner {
    partition_compute_proc *compute;
    partition_release_proc *release;
};

/* Without memory for the parts the partition has none, and the request that it is for fails. */
void partition_init(struct partition *partition, size_t count, const void *user_data);
void partition_destroy(struct partition *partition);

/* False for a part or resource that does not exist, or if any but the last is not whole pages. */
bool partition_set_part(struct partition *partition, size_t index, int resource, size_t size);

/* Whether the parts add up to size. */
bool partition_covers(const struct partition *partition, size_t size);

#endif

/* The partitioning routines of OpenMP 6.0. Their use of const is the specification's. */
#include "allocator/entry/entry.h"
#include "allocator/partitioner.h"

void omp_init_mempartitioner(struct partitioner *partitioner, int lifetime,
                             partition_compute_proc *compute, partition_release_proc *release)
{
    (void)lifetime;
    *partitioner = (struct partitioner){ compute, release };
}

void omp_destroy_mempartitioner(const struct partitioner *partitioner)
{
    (void)partitioner; /* It holds nothing. */
}

void omp_init_mempartition(struct partition *partition, size_t count, const void *user_data)
{
    partition_init(partition, count, user_data);
}

void omp_destroy_mempartition(const struct partition *partition)
{
    partition_destroy((struct partition *)partition);
}

int omp_mempartition_set_part(struct partition *partition, size_t index, int resource, size_t size)
{
    return partition_set_part(partition, index, resource, size) ? 0 : -1;
}

void *omp_mempartition_get_user_data(const struct partition *partition)
{
    return (void *)partition->user_data;
}

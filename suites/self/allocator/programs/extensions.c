/* Uses <ompact/ref.h>, as C or as C++. */
#include "expect.h"

#include <ompact/ref.h>

static size_t computed_for;

static void compute(omp_memspace_handle_t space, size_t size, omp_uintptr_t resource,
                    omp_mempartition_t *partition)
{
    const size_t page = omp_get_memspace_pagesize(space);

    omp_init_mempartition(partition, 2, &computed_for);
    EXPECT(omp_mempartition_set_part(partition, 0, (int)resource, page) == 0);
    EXPECT(omp_mempartition_set_part(partition, 1, (int)resource, size - page) == 0);
    *(size_t *)omp_mempartition_get_user_data(partition) = size;
}

static void release(omp_mempartition_t *partition)
{
    omp_destroy_mempartition(partition);
}

int main(void)
{
    int first = 0;
    const omp_memspace_handle_t space = omp_get_submemspace(omp_default_mem_space, 1, &first);
    omp_mempartitioner_t partitioner;
    omp_alloctrait_t traits[] = {
        { omp_atk_partition, omp_atv_partitioner },
        { omp_atk_partitioner, (omp_uintptr_t)&partitioner },
        { omp_atk_partitioner_arg, 0 },
        { omp_atk_part_size, 4096 },
        { omp_atk_pin_device, (omp_uintptr_t)omp_get_initial_device() },
        { omp_atk_preferred_device, (omp_uintptr_t)omp_get_initial_device() },
        { omp_atk_target_access, omp_atv_multiple },
        { omp_atk_atomic_scope, omp_atv_device },
        { omp_atk_access, omp_atv_memspace },
        { ompact_atk_huge_pages, omp_atv_false },
        { ompact_atk_placement, ompact_atv_preferred },
    };

    EXPECT(omp_get_memspace_num_resources(space) == 1);
    EXPECT(omp_get_devices_all_allocator(omp_const_mem_space) == omp_const_mem_alloc);
    omp_init_mempartitioner(&partitioner, omp_dynamic_mempartition, compute, release);

    const omp_allocator_handle_t allocator =
        omp_init_allocator(space, sizeof traits / sizeof *traits, traits);
    omp_free(omp_alloc(100000, allocator), allocator);
    EXPECT(computed_for == 100000);
    omp_destroy_allocator(allocator);
    omp_destroy_mempartitioner(&partitioner);
    return 0;
}

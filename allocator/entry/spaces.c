/* The memory space routines of OpenMP 6.0. Our memory is the host's, and no other device's. */
#include "allocator/entry/entry.h"
#include "allocator/host.h"
#include "allocator/space.h"

static node_set resources_of(space_handle handle)
{
    struct space space;

    return space_from_handle(handle, &space) ? space_nodes(space) : 0;
}

static bool all_are_host(int count, const int *devices)
{
    for (int i = 0; i < count; i++)
        if (!host_is_device(devices[i]))
            return false;
    return true;
}

static space_handle retrieve_space(bool host_alone, space_handle space)
{
    return host_alone && resources_of(space) != 0 ? space : NULL_MEM_SPACE;
}

static allocator_handle retrieve_allocator(bool host_alone, space_handle space)
{
    if (!host_alone || resources_of(space) == 0)
        return NULL_ALLOCATOR;

    switch (space) {
    case NULL_MEM_SPACE:
    case DEFAULT_MEM_SPACE:
        return DEFAULT_MEM_ALLOC;
    case LARGE_CAP_MEM_SPACE:
        return LARGE_CAP_MEM_ALLOC;
    case CONST_MEM_SPACE:
        return CONST_MEM_ALLOC;
    case HIGH_BW_MEM_SPACE:
        return HIGH_BW_MEM_ALLOC;
    case LOW_LAT_MEM_SPACE:
        return LOW_LAT_MEM_ALLOC;
    default:
        return NULL_ALLOCATOR; /* No predefined allocator keeps to a subspace. */
    }
}

space_handle omp_get_device_memspace(int device, space_handle space)
{
    return retrieve_space(host_is_device(device), space);
}

space_handle omp_get_device_and_host_memspace(int device, space_handle space)
{
    return omp_get_device_memspace(device, space);
}

space_handle omp_get_devices_memspace(int count, const int *devices, space_handle space)
{
    return retrieve_space(all_are_host(count, devices), space);
}

space_handle omp_get_devices_and_host_memspace(int count, const int *devices, space_handle space)
{
    return omp_get_devices_memspace(count, devices, space);
}

space_handle omp_get_devices_all_memspace(space_handle space)
{
    return retrieve_space(host_is_only_device(), space);
}

allocator_handle omp_get_device_allocator(int device, space_handle space)
{
    return retrieve_allocator(host_is_device(device), space);
}

allocator_handle omp_get_device_and_host_allocator(int device, space_handle space)
{
    return omp_get_device_allocator(device, space);
}

allocator_handle omp_get_devices_allocator(int count, const int *devices, space_handle space)
{
    return retrieve_allocator(all_are_host(count, devices), space);
}

allocator_handle omp_get_devices_and_host_allocator(int count, const int *devices,
                                                    space_handle space)
{
    return omp_get_devices_allocator(count, devices, space);
}

allocator_handle omp_get_devices_all_allocator(space_handle space)
{
    return retrieve_allocator(host_is_only_device(), space);
}

int omp_get_memspace_num_resources(space_handle space)
{
    return nodes_count(resources_of(space));
}

size_t omp_get_memspace_pagesize(space_handle space)
{
    (void)space;
    return page_size();
}

space_handle omp_get_submemspace(space_handle handle, int count, const int *resources)
{
    struct space space;
    if (count <= 0 || !space_from_handle(handle, &space))
        return NULL_MEM_SPACE;

    const node_set nodes = space_nodes(space);
    node_set subset = 0;
    for (int i = 0; i < count; i++) {
        const node_set node = nodes_pick(nodes, (size_t)resources[i]);
        if (node == 0)
            return NULL_MEM_SPACE;
        subset |= node;
    }
    return space_subset_handle(space.memory, subset);
}

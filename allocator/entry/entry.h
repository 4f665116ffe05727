/*
 * Every routine that the library exports. They have no symbol versions, which is what lets them
 * stand in for libgomp's and libomp's alike.
 */
#ifndef ALLOCATOR_ENTRY_ENTRY_H
#define ALLOCATOR_ENTRY_ENTRY_H

#include "allocator/abi.h"

#include <stddef.h>

struct partition;
struct partitioner;

#pragma GCC visibility push(default)

/* routines.c: OpenMP 5.0 and 5.1 */
allocator_handle omp_init_allocator(space_handle space, int count, const struct alloctrait *traits);
void omp_destroy_allocator(allocator_handle allocator);
void omp_set_default_allocator(allocator_handle allocator);
allocator_handle omp_get_default_allocator(void);
void *omp_alloc(size_t size, allocator_handle allocator);
void *omp_aligned_alloc(size_t alignment, size_t size, allocator_handle allocator);
void *omp_calloc(size_t count, size_t size, allocator_handle allocator);
void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, allocator_handle allocator);
void *omp_realloc(void *block, size_t size, allocator_handle allocator, allocator_handle owner);
void omp_free(void *block, allocator_handle owner);

/* spaces.c: OpenMP 6.0 */
space_handle omp_get_device_memspace(int device, space_handle space);
space_handle omp_get_device_and_host_memspace(int device, space_handle space);
space_handle omp_get_devices_memspace(int count, const int *devices, space_handle space);
space_handle omp_get_devices_and_host_memspace(int count, const int *devices, space_handle space);
space_handle omp_get_devices_all_memspace(space_handle space);
allocator_handle omp_get_device_allocator(int device, space_handle space);
allocator_handle omp_get_device_and_host_allocator(int device, space_handle space);
allocator_handle omp_get_devices_allocator(int count, const int *devices, space_handle space);
allocator_handle omp_get_devices_and_host_allocator(int count, const int *devices,
                                                    space_handle space);
allocator_handle omp_get_devices_all_allocator(space_handle space);
int omp_get_memspace_num_resources(space_handle space);
size_t omp_get_memspace_pagesize(space_handle space);
space_handle omp_get_submemspace(space_handle handle, int count, const int *resources);

/* partitioning.c: OpenMP 6.0 */
void omp_init_mempartitioner(struct partitioner *partitioner, int lifetime,
                             void (*compute)(space_handle, size_t, uintptr_t, struct partition *),
                             void (*release)(struct partition *));
void omp_destroy_mempartitioner(const struct partitioner *partitioner);
void omp_init_mempartition(struct partition *partition, size_t count, const void *user_data);
void omp_destroy_mempartition(const struct partition *partition);
int omp_mempartition_set_part(struct partition *partition, size_t index, int resource, size_t size);
void *omp_mempartition_get_user_data(const struct partition *partition);

/* compilers.c: what GCC and Clang emit for the allocate directive and clause */
void *GOMP_alloc(size_t alignment, size_t size, allocator_handle allocator);
void GOMP_free(void *block, allocator_handle owner);
void *__kmpc_alloc(int thread, size_t size, allocator_handle allocator);
void *__kmpc_aligned_alloc(int thread, size_t alignment, size_t size, allocator_handle allocator);
void *__kmpc_calloc(int thread, size_t count, size_t size, allocator_handle allocator);
void *__kmpc_realloc(int thread, void *block, size_t size, allocator_handle allocator,
                     allocator_handle owner);
void __kmpc_free(int thread, void *block, allocator_handle owner);
allocator_handle __kmpc_init_allocator(int thread, space_handle space, int count,
                                       const struct alloctrait *traits);
void __kmpc_destroy_allocator(int thread, allocator_handle allocator);

/* fortran.c: the routines that omp_lib does not bind to their C names */
allocator_handle omp_init_allocator_(const space_handle *space, const int32_t *count,
                                     const struct alloctrait *traits);
allocator_handle omp_init_allocator_8_(const space_handle *space, const int64_t *count,
                                       const struct alloctrait *traits);
void omp_destroy_allocator_(const allocator_handle *allocator);
void omp_set_default_allocator_(const allocator_handle *allocator);
allocator_handle omp_get_default_allocator_(void);

#pragma GCC visibility pop

#endif

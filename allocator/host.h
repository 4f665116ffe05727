/*
 * The OpenMP runtime that makes the program's threads. There may be none.
 * A host may hold its start-up lock while it creates an allocator, so creation calls nothing
 * here unless a trait names a device, or the space is a vendor's.
 */
#ifndef ALLOCATOR_HOST_H
#define ALLOCATOR_HOST_H

#include "allocator/traits.h"

#include <stdbool.h>
#include <stdint.h>

/*
 * The word in which the host keeps def-allocator-var: one for each implicit task, inherited by
 * new teams. Without a host there is one for each thread, and it starts as 0.
 */
uintptr_t host_task_word(void);
void host_set_task_word(uintptr_t word);

/* The host's own routines, which ours hide. They are NULL before OpenMP 5.1. */
struct host_allocator {
    void *(*aligned_alloc)(size_t alignment, size_t size, allocator_handle handle);
    void *(*aligned_calloc)(size_t alignment, size_t count, size_t size, allocator_handle handle);
    void (*free)(void *block, allocator_handle handle);
};
const struct host_allocator *host_allocator(void);

/* These need a host that has those. */
bool host_is_libomp(void);
allocator_handle host_create(space_handle space, int count, const struct alloctrait *traits);
void host_destroy(allocator_handle handle);

/* The same for all threads of the caller's access group. Two groups may share one; none has two. */
uint64_t host_group(enum access access);

/* Whether this device number means the host. */
bool host_is_device(int device);

bool host_is_only_device(void);

#endif

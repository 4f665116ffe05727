/*
 * Allocators, spaces and blocks that are the host runtime's own: a vendor's predefined ones, such
 * as pinned or device memory, and all that is made from them. Their memory may be out of the
 * processor's reach, so it carries no descriptor, and they are looked up by value.
 */
#ifndef ALLOCATOR_FOREIGN_H
#define ALLOCATOR_FOREIGN_H

#include "allocator/abi.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

bool foreign_is_space(space_handle space);
bool foreign_is_allocator(allocator_handle handle);

allocator_handle foreign_create(space_handle space, int count, const struct alloctrait *traits);
void foreign_destroy(allocator_handle handle);

void *foreign_alloc(allocator_handle handle, size_t size, size_t alignment, bool zeroed);

/* Both give false for a block of ours. */
bool foreign_inspect(const void *block, size_t *size, allocator_handle *handle);
bool foreign_free(void *block);

extern __attribute__((visibility("hidden"))) atomic_bool foreign_has_served;

/* Keeps the search, and its lock, out of a program that has no such blocks. */
static inline bool foreign_blocks_may_exist(void)
{
    return atomic_load_explicit(&foreign_has_served, memory_order_relaxed);
}

#endif

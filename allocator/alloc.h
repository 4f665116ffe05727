/* Requests as the entry points make them: the default allocator, and the chain of fallbacks. */
#ifndef ALLOCATOR_ALLOC_H
#define ALLOCATOR_ALLOC_H

#include "allocator/block.h"
#include "allocator/foreign.h"

#include <stddef.h>

enum alloc_option {
    ALLOC_PLAIN,
    ALLOC_ZEROED,
    ALLOC_NEVER_NULL, /* null_fb acts as abort_fb, as the allocate clause demands. */
};

/* NULL for size 0, which is no failure. The alignment is a power of two. */
void *alloc_block(allocator_handle handle, size_t size, size_t alignment, enum alloc_option option);

/* The same with no option or alignment, by a shorter way where there is one. */
void *alloc_plain(allocator_handle handle, size_t size);

/* omp_realloc. The old block's allocator is read from its descriptor. */
void *alloc_resize(void *old, size_t size, allocator_handle handle);

static inline void alloc_release(void *block)
{
    if (!foreign_blocks_may_exist() || !foreign_free(block))
        block_destroy(block);
}

#endif

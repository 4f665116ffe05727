/*
 * A heap for code that runs where the real one may be locked or half updated: a user's callback
 * inside free's own munmap. It never waits for a lock, and never gives pages back.
 */
#ifndef HARNESS_SHIM_CORE_CALLBACK_HEAP_H
#define HARNESS_SHIM_CORE_CALLBACK_HEAP_H

#include "harness/shared/block.h"

/* Room for block->size bytes, or NULL. Marks the block, for callback_heap_release to go by. */
void *callback_heap_obtain(struct allocation *block, size_t alignment);
void callback_heap_release(const struct allocation *block);

/* Keeps a block of the real heap until it is safe to free. */
void callback_heap_postpone(void *pointer);

/* Frees those, if there are any. */
void callback_heap_catch_up(void (*release)(void *));

#endif

/*
 * One allocator's blocks, with no fallback. Safe from any thread.
 *
 *     base                  block
 *     | padding | descriptor | size bytes | padding |
 */
#ifndef ALLOCATOR_BLOCK_H
#define ALLOCATOR_BLOCK_H

#include "allocator/allocator.h"
#include "allocator/outcome.h"

struct request {
    size_t size;      /* Above 0. */
    size_t alignment; /* A power of two. */
    bool zeroed;
    allocator_handle asked; /* The first allocator of the chain. */
};

/* A failure holds nothing, and has charged nothing. */
enum outcome block_create(struct allocator *allocator, const struct request *request, void **block);

/* These stop the program, and say why, unless they are given a live block of ours. */
void block_destroy(void *block);
void block_inspect(void *block, size_t *size, allocator_handle *asked);

#endif

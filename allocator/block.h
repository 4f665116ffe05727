/*
 * One allocator's blocks, with no fallback. Safe from any thread.
 *
 *     base                  block
 *     | padding | descriptor | size bytes | padding |
 */
#ifndef ALLOCATOR_BLOCK_H
#define ALLOCATOR_BLOCK_H

#include "allocator/allocator.h"
#include "allocator/memcheck.h"
#include "allocator/outcome.h"

struct request {
    size_t size;      /* Above 0. */
    size_t alignment; /* A power of two. */
    bool zeroed;
    allocator_handle asked; /* The first allocator of the chain. */
};

struct attempt {
    void *block; /* NULL on failure, which holds nothing and has charged nothing. */
    enum outcome outcome;
};

struct attempt block_create(struct allocator *allocator, const struct request *request);

/* Whether omp_alloc may take the short way below, as it can for most allocators. */
static inline bool blocks_are_usual(const struct allocator *allocator)
{
    return allocator->treatment == 0 && allocator->traits.alignment == 0 && !memcheck_is_watching;
}

/* block_create for a plain request that was made to this very allocator. */
struct attempt block_create_usual(struct allocator *allocator, size_t size);

/* These stop the program, and say why, unless they are given a live block of ours. */
void block_destroy(void *block);
void block_inspect(void *block, size_t *size, allocator_handle *asked);

#endif

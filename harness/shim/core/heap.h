/* The malloc family, for wrappers that have a caller of their own to note. */
#ifndef HARNESS_SHIM_CORE_HEAP_H
#define HARNESS_SHIM_CORE_HEAP_H

#include "harness/shim/core/call.h"

/* Each makes the whole call, from begin to end, for call->block.size bytes. */
void *heap_malloc(struct call *call);
void *heap_calloc(struct call *call);
void *heap_memalign(struct call *call, size_t alignment);
void *heap_realloc(struct call *call, void *pointer);
void heap_free(struct call *call, void *pointer);

/* Whether any call has come to our malloc, calloc, realloc or free yet. */
bool heap_was_reached(void);

/* count * size, or on overflow a size that nothing can serve. */
static inline size_t size_of_array(size_t count, size_t size)
{
    size_t product;

    return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

#endif

/* The wrappers of malloc and its variants. They run from a process's first call, before any start.
 */
#include "harness/shim/core/heap.h"

#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#define HEAP_CALL(size) CALL(SOURCE_MALLOC, POINT_MALLOC, size)

static struct {
    void *(*_Atomic malloc)(size_t);
    void *(*_Atomic calloc)(size_t, size_t);
    void *(*_Atomic realloc)(void *, size_t);
    void (*_Atomic free)(void *);
} next;

/* All at the first call: once dlsym holds an error message, it calls free itself. */
static bool look_up_heap(void)
{
    static PER_THREAD bool looking;

    if (looking)
        return false; /* Before glibc 2.34 dlsym calls calloc, and makes do if that fails. */
    looking = true;
    next.malloc = NEXT(malloc);
    next.calloc = NEXT(calloc);
    next.realloc = NEXT(realloc);
    next.free = NEXT(free);
    looking = false;
    return true;
}

static inline bool heap_is_ready(void)
{
    return next.free != NULL || look_up_heap();
}

void *heap_malloc(struct call *call)
{
    if (!heap_is_ready())
        return NULL;
    return obtain_end(call, obtain_begin(call) ? next.malloc(call->block.size) : NULL);
}

void *heap_calloc(struct call *call)
{
    if (!heap_is_ready())
        return NULL;
    return obtain_end(call, obtain_begin(call) ? next.calloc(1, call->block.size) : NULL);
}

void *heap_memalign(struct call *call, size_t alignment)
{
    return obtain_end(call,
                      obtain_begin(call) ? NEXT(memalign)(alignment, call->block.size) : NULL);
}

void *heap_realloc(struct call *call, void *pointer)
{
    const size_t size = call->block.size;

    if (!heap_is_ready())
        return NULL;
    return resize_end(call, resize_begin(call, pointer) ? next.realloc(pointer, size) : NULL);
}

void heap_free(struct call *call, void *pointer)
{
    if (pointer == NULL || !heap_is_ready())
        return;
    if (release_begin(call, pointer))
        next.free(pointer);
    release_end(call);
}

EXPORTED void *malloc(size_t size)
{
    struct call call = HEAP_CALL(size);

    return heap_malloc(&call);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    struct call call = HEAP_CALL(size_of_array(count, size));

    return heap_calloc(&call);
}

EXPORTED void *realloc(void *pointer, size_t size)
{
    struct call call = HEAP_CALL(size);

    return heap_realloc(&call, pointer);
}

EXPORTED void *reallocarray(void *pointer, size_t count, size_t size)
{
    struct call call = HEAP_CALL(size_of_array(count, size));

    return heap_realloc(&call, pointer);
}

EXPORTED void free(void *pointer)
{
    struct call call = HEAP_CALL(0);

    heap_free(&call, pointer);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    struct call call = HEAP_CALL(size);

    return heap_memalign(&call, alignment);
}

EXPORTED void *valloc(size_t size)
{
    struct call call = HEAP_CALL(size);

    return heap_memalign(&call, (size_t)getpagesize());
}

EXPORTED void *pvalloc(size_t size)
{
    const size_t rounded = system_round_to_pages(size);
    struct call call = HEAP_CALL(rounded < size ? SIZE_MAX : rounded);

    return heap_memalign(&call, (size_t)getpagesize());
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    struct call call = HEAP_CALL(size);

    return obtain_end(&call, obtain_begin(&call) ? NEXT(aligned_alloc)(alignment, size) : NULL);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size)
{
    struct call call = HEAP_CALL(size);
    void *block = NULL;
    const int error = obtain_begin(&call) ? NEXT(posix_memalign)(&block, alignment, size) : ENOMEM;

    obtain_end(&call, error == 0 ? block : NULL);
    if (error == 0)
        *result = block;
    return error;
}

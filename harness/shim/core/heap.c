/* The wrappers of malloc and its variants. They run even before the shim has started. */
#include "harness/shim/core/heap.h"

#include "harness/shim/core/callback_heap.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/refusals.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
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
    system_prepare(); /* The ledger takes pages under its lock, where dlsym must not allocate. */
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

bool heap_was_reached(void)
{
    return next.free != NULL;
}

/* Passes on what the real heap has answered. */
static void *from_heap(void *block, size_t size, size_t alignment)
{
    if (block == NULL && errno == ENOMEM)
        refusal_note_bytes(RESOURCE_ADDRESS_SPACE, size == 0 ? 0 : MAX(size, alignment));
    return block;
}

static void *obtain_for_callback(struct call *call, size_t alignment)
{
    return obtain_end(call,
                      obtain_begin(call) ? callback_heap_obtain(&call->block, alignment) : NULL);
}

void *heap_malloc(struct call *call)
{
    const size_t size = call->block.size;

    if (!heap_is_ready())
        return NULL;
    if (shim_thread.in_callback)
        return obtain_for_callback(call, 0);
    return obtain_end(call, obtain_begin(call) ? from_heap(next.malloc(size), size, 0) : NULL);
}

void *heap_calloc(struct call *call)
{
    const size_t size = call->block.size;

    if (!heap_is_ready())
        return NULL;
    if (!shim_thread.in_callback)
        return obtain_end(call,
                          obtain_begin(call) ? from_heap(next.calloc(1, size), size, 0) : NULL);

    void *block = obtain_for_callback(call, 0);
    return block ? memset(block, 0, size) : NULL;
}

void *heap_memalign(struct call *call, size_t alignment)
{
    const size_t size = call->block.size;

    if (shim_thread.in_callback)
        return obtain_for_callback(call, alignment);
    return obtain_end(call, obtain_begin(call)
                                ? from_heap(NEXT(memalign)(alignment, size), size, alignment)
                                : NULL);
}

static inline void give_back(const struct allocation *old)
{
    if (old->flags & BLOCK_CALLBACK) {
        callback_heap_release(old);
    } else if (shim_thread.in_callback) {
        callback_heap_postpone((void *)old->address);
    } else {
        next.free((void *)old->address);
        callback_heap_catch_up(next.free);
    }
}

/* From the real heap to the callback heap, or back. */
static void *move_across(struct call *call, void *pointer)
{
    const size_t size = call->block.size;
    void *moved = NULL;

    if (size > 0 || pointer == NULL)
        moved = shim_thread.in_callback ? callback_heap_obtain(&call->block, 0) : next.malloc(size);
    if (moved != NULL && pointer != NULL) {
        const bool from_callback = call->old.flags & BLOCK_CALLBACK;
        const size_t held = from_callback ? call->old.size : NEXT(malloc_usable_size)(pointer);

        memcpy(moved, pointer, held < size ? held : size);
    }
    if (pointer != NULL && (moved != NULL || size == 0))
        give_back(&call->old);
    return moved;
}

void *heap_realloc(struct call *call, void *pointer)
{
    if (!heap_is_ready())
        return NULL;
    if (!resize_begin(call, pointer))
        return resize_end(call, NULL);
    if (shim_thread.in_callback || (call->old.flags & BLOCK_CALLBACK))
        return resize_end(call, move_across(call, pointer));
    return resize_end(call,
                      from_heap(next.realloc(pointer, call->block.size), call->block.size, 0));
}

void heap_free(struct call *call, void *pointer)
{
    if (pointer == NULL || !heap_is_ready())
        return;
    if (release_begin(call, pointer))
        give_back(&call->old);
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

    if (shim_thread.in_callback)
        return obtain_for_callback(&call, alignment);
    return obtain_end(&call, obtain_begin(&call)
                                 ? from_heap(NEXT(aligned_alloc)(alignment, size), size, alignment)
                                 : NULL);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size)
{
    struct call call = HEAP_CALL(size);
    void *block = NULL;
    int error = ENOMEM;

    if (obtain_begin(&call)) {
        if (!shim_thread.in_callback)
            error = NEXT(posix_memalign)(&block, alignment, size);
        else if ((block = callback_heap_obtain(&call.block, alignment)) != NULL)
            error = 0;
        if (error == ENOMEM)
            refusal_note_bytes(RESOURCE_ADDRESS_SPACE, MAX(size, alignment));
    }
    obtain_end(&call, error == 0 ? block : NULL);
    if (error == 0)
        *result = block;
    return error;
}

EXPORTED size_t malloc_usable_size(void *pointer)
{
    struct allocation block;

    if (ledger_find(SOURCE_MALLOC, (uintptr_t)pointer, &block) && (block.flags & BLOCK_CALLBACK))
        return block.size;
    return NEXT(malloc_usable_size)(pointer);
}

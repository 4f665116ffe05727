/*
 * Memcheck cannot see into memkind's heap. So under Valgrind each block gets red zones and is
 * described to it, and calloc and realloc are done here, where their writes are allowed.
 */
#include "harness/shim/core/kind_heap.h"

#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <valgrind/memcheck.h>

enum { RED_ZONE = 16, QUARANTINE_BLOCKS = 64, QUARANTINE_SIZE_MAX = 1 << 20 };

/* A described block with its red zones. */
struct extent {
    memkind_t kind;
    void *base;
    size_t size;
};

static void *take_described(struct allocation *block, memkind_t serving, size_t alignment)
{
    const size_t front = alignment > RED_ZONE ? alignment : RED_ZONE;
    void *base = NULL;

    if (block->size == 0)
        return NULL;
    if (block->size > SIZE_MAX / 2 - RED_ZONE ||
        NEXT(memkind_posix_memalign)(serving, &base, front, front + block->size + RED_ZONE) != 0) {
        errno = ENOMEM;
        return NULL;
    }
    block->front_log2 = (uint8_t)__builtin_ctzl(front);
    VALGRIND_MALLOCLIKE_BLOCK((char *)base + front, block->size, RED_ZONE, 0);
    return (char *)base + front;
}

/*
 * memkind puts its own metadata into memory that was freed, so that has to be accessible again.
 * A freed block waits here first, while Memcheck can still report any use of it.
 */
static void quarantine(struct extent freed)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct extent waiting[QUARANTINE_BLOCKS];
    static size_t count;
    struct extent leaving = freed;

    if (freed.size <= QUARANTINE_SIZE_MAX) {
        pthread_mutex_lock(&lock);
        leaving = waiting[count % QUARANTINE_BLOCKS];
        waiting[count++ % QUARANTINE_BLOCKS] = freed;
        pthread_mutex_unlock(&lock);
    }
    if (leaving.base == NULL)
        return;
    VALGRIND_MAKE_MEM_DEFINED(leaving.base, leaving.size);
    NEXT(memkind_free)(leaving.kind, leaving.base);
}

static void give_back(const struct call *call, memkind_t handle)
{
    const struct allocation *old = &call->old;

    if (call->old_known && old->kind != KIND_CREATED)
        handle = kind_handle(old->kind);
    handle = kind_serving(old->kind, handle);
    if (old->front_log2 == 0) {
        NEXT(memkind_free)(handle, (void *)old->address);
        return;
    }

    const size_t front = (size_t)1 << old->front_log2;
    VALGRIND_FREELIKE_BLOCK(old->address, RED_ZONE);
    quarantine(
        (struct extent){ handle, (void *)(old->address - front), front + old->size + RED_ZONE });
}

/* A kind that the program made may be destroyed whole, or lie in memory that Memcheck knows. */
static bool is_described(const struct call *call)
{
    return call->block.kind != KIND_CREATED && RUNNING_ON_VALGRIND;
}

static void aim(struct call *call, enum kind kind)
{
    call->block.kind = (uint8_t)kind;
    call->point = kind == KIND_ANY ? POINT_NONE : (enum point)(POINT_MEMKIND + (int)kind);
}

/* False: fail the call. Otherwise *handle becomes the kind that serves it. */
static bool begin(struct call *call, memkind_t *handle)
{
    aim(call, kind_of(*handle));
    *handle = kind_serving(call->block.kind, *handle);
    if (obtain_begin(call) && !kind_is_withheld(call->block.kind))
        return true;
    errno = ENOMEM;
    return false;
}

void *kind_malloc(struct call *call, memkind_t handle)
{
    if (!begin(call, &handle))
        return obtain_end(call, NULL);
    if (is_described(call))
        return obtain_end(call, take_described(&call->block, handle, 0));
    return obtain_end(call, NEXT(memkind_malloc)(handle, call->block.size));
}

void *kind_calloc(struct call *call, memkind_t handle, size_t count, size_t size)
{
    if (!begin(call, &handle))
        return obtain_end(call, NULL);

    /* Some kinds let the product wrap around. That is for the caller to run into. */
    if (!is_described(call)) {
        void *block = NEXT(memkind_calloc)(handle, count, size);

        call->block.size = block ? count * size : call->block.size;
        return obtain_end(call, block);
    }

    void *block = take_described(&call->block, handle, 0);
    return obtain_end(call, block ? memset(block, 0, call->block.size) : NULL);
}

int kind_memalign(struct call *call, memkind_t handle, void **result, size_t alignment)
{
    const bool valid = alignment >= sizeof(void *) && (alignment & (alignment - 1)) == 0;
    int error = ENOMEM;

    if (begin(call, &handle)) {
        if (valid && call->block.size > 0 && is_described(call))
            error = (*result = take_described(&call->block, handle, alignment)) ? 0 : ENOMEM;
        else
            error = NEXT(memkind_posix_memalign)(handle, result, alignment, call->block.size);
    }
    obtain_end(call, error == 0 ? *result : NULL);
    return error;
}

/* memkind would silently put the block on the other kind's free list. */
static void check_kind(const struct call *call, enum kind named)
{
    const bool ours = call->observed || (call->old.flags & BLOCK_OBSERVED);

    if (!call->old_known || !ours || named == KIND_ANY || named == call->old.kind)
        return;
    misuse_report(&(struct misuse){
        .kind = MISUSE_WRONG_KIND,
        .address = call->old.address,
        .obtained_as = kind_name(call->old.kind),
        .released_as = kind_name(named),
        .obtained_by = call->old.caller,
        .released_by = call->block.caller,
    });
}

static void *move_described(struct call *call, memkind_t handle, const void *pointer)
{
    void *moved = take_described(&call->block, handle, 0);

    if (moved != NULL)
        memcpy(moved, pointer,
               call->old.size < call->block.size ? call->old.size : call->block.size);
    if (moved != NULL || call->block.size == 0)
        give_back(call, handle);
    return moved;
}

void *kind_realloc(struct call *call, memkind_t handle, void *pointer)
{
    const enum kind named = kind_of(handle);
    struct allocation old;

    if (pointer == NULL && handle != NULL)
        return kind_malloc(call, handle);

    /* The block stays in its own kind, whichever was named. */
    const bool known = ledger_find(SOURCE_MEMKIND, (uintptr_t)pointer, &old);
    aim(call, known ? old.kind : named);
    if (known && old.kind != KIND_CREATED)
        handle = kind_serving(old.kind, kind_handle(old.kind));

    if (!resize_begin(call, pointer))
        return resize_end(call, NULL);
    check_kind(call, named);
    if (call->old.front_log2 != 0)
        return resize_end(call, move_described(call, handle, pointer));
    return resize_end(call, NEXT(memkind_realloc)(handle, pointer, call->block.size));
}

void kind_free(struct call *call, memkind_t handle, void *pointer)
{
    if (pointer == NULL)
        return;

    aim(call, kind_of(handle));
    const bool passed_on = release_begin(call, pointer);
    check_kind(call, call->block.kind);

    if (!call->old_known && RUNNING_ON_VALGRIND)
        VALGRIND_FREELIKE_BLOCK(pointer, RED_ZONE); /* For Memcheck to report. */
    else if (passed_on)
        give_back(call, handle);
    release_end(call);
}

/* Memcheck follows no pointer that is undefined. */
static void hide_own_addresses(const struct allocation *block, void *unused)
{
    const uintptr_t *words = (const uintptr_t *)block->address;

    (void)unused;
    for (size_t i = 0; block->front_log2 != 0 && i < block->size / sizeof *words; i++)
        if (words[i] - block->address < block->size)
            VALGRIND_MAKE_MEM_UNDEFINED(&words[i], sizeof *words);
}

void kind_prepare_leak_check(void)
{
    VALGRIND_DISABLE_ERROR_REPORTING;
    ledger_each(hide_own_addresses, NULL);
    VALGRIND_ENABLE_ERROR_REPORTING;
}

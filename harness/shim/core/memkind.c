/* The wrappers of memkind's routines that touch blocks. The others go straight to the real one. */
#include "harness/shim/core/faults.h"
#include "harness/shim/core/heap.h"
#include "harness/shim/core/kind_heap.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"

EXPORTED int memkind_check_available(memkind_t handle)
{
    const enum kind kind = kind_of(handle);
    const enum point point = (enum point)(POINT_AVAILABLE + (int)kind);

    if ((kind != KIND_ANY && fault_fires(point, __builtin_return_address(0))) ||
        kind_is_withheld(kind))
        return kind_memory(kind) == MEMORY_HBW ? MEMKIND_ERROR_MEMTYPE_NOT_AVAILABLE
                                               : MEMKIND_ERROR_UNAVAILABLE;

    shim_quiet_begin();
    const int status = NEXT(memkind_check_available)(kind_serving(kind, handle));
    shim_quiet_end();
    return status;
}

EXPORTED void *memkind_malloc(memkind_t handle, size_t size)
{
    struct call call = KIND_CALL(size);

    return kind_malloc(&call, handle);
}

EXPORTED void *memkind_calloc(memkind_t handle, size_t count, size_t size)
{
    struct call call = KIND_CALL(size_of_array(count, size));

    /*
     * Before glibc 2.34 a thread's first dlsym calls calloc, which may be built on memkind. To
     * serve that would take another dlsym, and glibc can do without the block.
     */
    if (shim_thread.looking_up > 0)
        return NULL;
    return kind_calloc(&call, handle, count, size);
}

EXPORTED int memkind_posix_memalign(memkind_t handle, void **result, size_t alignment, size_t size)
{
    struct call call = KIND_CALL(size);

    return kind_memalign(&call, handle, result, alignment);
}

EXPORTED void *memkind_realloc(memkind_t handle, void *pointer, size_t size)
{
    struct call call = KIND_CALL(size);

    return kind_realloc(&call, handle, pointer);
}

EXPORTED void memkind_free(memkind_t handle, void *pointer)
{
    struct call call = KIND_CALL(0);

    kind_free(&call, handle, pointer);
}

EXPORTED size_t memkind_malloc_usable_size(memkind_t handle, void *pointer)
{
    struct allocation block;

    if (ledger_find(SOURCE_MEMKIND, (uintptr_t)pointer, &block) && block.front_log2 != 0)
        return block.size;
    return NEXT(memkind_malloc_usable_size)(kind_serving(kind_of(handle), handle), pointer);
}

EXPORTED memkind_t memkind_detect_kind(void *pointer)
{
    struct allocation block;

    if (ledger_find(SOURCE_MEMKIND, (uintptr_t)pointer, &block) && block.kind < KIND_CREATED)
        return kind_handle(block.kind);
    return NEXT(memkind_detect_kind)(pointer);
}

static void end_with_kind(const struct allocation *block, void *handle)
{
    struct call call = call_of(SOURCE_MEMKIND, POINT_NONE, 0, NULL);

    if (block->source != SOURCE_MEMKIND || block->kind != KIND_CREATED ||
        NEXT(memkind_detect_kind)((void *)block->address) != handle)
        return;
    release_begin(&call, (void *)block->address);
    release_end(&call);
}

/* Its blocks go with it, and are no leak. */
EXPORTED int memkind_destroy_kind(memkind_t handle)
{
    if (kind_of(handle) == KIND_CREATED)
        ledger_each(end_with_kind, handle);
    return NEXT(memkind_destroy_kind)(handle);
}

/* NULL says that moving is not worth it. The real one would move the block behind our back. */
EXPORTED void *memkind_defrag_reallocate(memkind_t handle, void *pointer)
{
    (void)handle;
    (void)pointer;
    return NULL;
}

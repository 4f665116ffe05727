/* memkind's routines and variables, for a machine that has no memkind. The shim wraps them too. */
#include "harness/shared/setting.h"
#include "harness/shim/core/heap.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/standin/kinds/binding.h"
#include "harness/shim/standin/kinds/handles.h"
#include "harness/shim/standin/kinds/segments.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { VERSION_IMITATED = 1014000 };

#define AS_HANDLE(symbol, name, memory) { KIND_##symbol },
struct memkind standin_kinds[KIND_CREATED] = { MEMKIND_KINDS(AS_HANDLE) };

#define AS_VARIABLE(symbol, name, memory) \
    EXPORTED memkind_t MEMKIND_##symbol = &standin_kinds[KIND_##symbol];
MEMKIND_KINDS(AS_VARIABLE)

EXPORTED const bool is_standin __asm__(STANDIN_MARK_SYMBOL) = true;

EXPORTED int memkind_get_version(void)
{
    return VERSION_IMITATED;
}

EXPORTED int memkind_check_available(memkind_t handle)
{
    return binding_of(handle->kind, binding_home()).status;
}

EXPORTED ssize_t memkind_get_capacity(memkind_t handle)
{
    return binding_capacity(handle->kind);
}

EXPORTED void memkind_error_message(int error, char *message, size_t size)
{
    snprintf(message, size, "memkind error %d, from ompact's stand-in", error);
}

static void *obtain(enum kind kind, size_t size, size_t alignment, bool zeroed)
{
    const int saved_errno = errno;
    void *block = size > 0 ? segments_obtain(kind, size, alignment, zeroed) : NULL;

    errno = block == NULL && size > 0 ? ENOMEM : saved_errno;
    return block;
}

EXPORTED void *memkind_malloc(memkind_t handle, size_t size)
{
    return obtain(handle->kind, size, 1, false);
}

EXPORTED void *memkind_calloc(memkind_t handle, size_t count, size_t size)
{
    return obtain(handle->kind, size_of_array(count, size), 1, true);
}

EXPORTED int memkind_posix_memalign(memkind_t handle, void **result, size_t alignment, size_t size)
{
    const int saved_errno = errno;

    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    *result = obtain(handle->kind, size, alignment, false);
    errno = saved_errno;
    return *result == NULL && size > 0 ? ENOMEM : 0;
}

EXPORTED void memkind_free(memkind_t handle, void *block)
{
    (void)handle;
    if (block != NULL)
        segments_release(block);
}

EXPORTED size_t memkind_malloc_usable_size(memkind_t handle, void *block)
{
    (void)handle;
    return block ? segments_size_of(block) : 0;
}

EXPORTED memkind_t memkind_detect_kind(void *block)
{
    return block ? &standin_kinds[segments_kind_of(block)] : NULL;
}

EXPORTED void *memkind_realloc(memkind_t handle, void *block, size_t size)
{
    if (block == NULL && handle == NULL) {
        errno = EINVAL;
        return NULL;
    }
    if (block == NULL)
        return memkind_malloc(handle, size);

    const size_t held = segments_size_of(block);
    if (size <= held && size > held / 2)
        return block;

    void *moved = obtain(segments_kind_of(block), size, 1, false);
    if (moved != NULL)
        memcpy(moved, block, held < size ? held : size);
    if (moved != NULL || size == 0)
        segments_release(block);
    return moved;
}

EXPORTED void *memkind_defrag_reallocate(memkind_t handle, void *block)
{
    (void)handle;
    (void)block;
    return NULL;
}

static int refuse_to_create(const char *routine)
{
    fprintf(stderr, "ompact: %s needs the real memkind, and the stand-in is underneath\n", routine);
    return MEMKIND_ERROR_OPERATION_FAILED;
}

EXPORTED int memkind_create_fixed(void *start, size_t size, memkind_t *handle)
{
    (void)start;
    (void)size;
    (void)handle;
    return refuse_to_create(__func__);
}

EXPORTED int memkind_create_pmem(const char *folder, size_t size, memkind_t *handle)
{
    (void)folder;
    (void)size;
    (void)handle;
    return refuse_to_create(__func__);
}

/* There are only the predefined kinds, which stay. */
EXPORTED int memkind_destroy_kind(memkind_t handle)
{
    (void)handle;
    return MEMKIND_SUCCESS;
}

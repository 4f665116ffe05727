/* Blocks of a memkind kind, for the wrappers of memkind_* and hbw_*. */
#ifndef HARNESS_SHIM_CORE_KIND_HEAP_H
#define HARNESS_SHIM_CORE_KIND_HEAP_H

#include "harness/shim/core/call.h"
#include "harness/shim/core/kinds.h"

#define KIND_CALL(size) CALL(SOURCE_MEMKIND, POINT_NONE, size)

/* Each makes the whole call, from begin to end, and answers as its namesake in memkind does. */
void *kind_malloc(struct call *call, memkind_t handle);
void *kind_calloc(struct call *call, memkind_t handle, size_t count, size_t size);
int kind_memalign(struct call *call, memkind_t handle, void **result, size_t alignment);
void *kind_realloc(struct call *call, memkind_t handle, void *pointer);
void kind_free(struct call *call, memkind_t handle, void *pointer);

/* See shim_control.prepare_leak_check. */
void kind_prepare_leak_check(void);

#endif

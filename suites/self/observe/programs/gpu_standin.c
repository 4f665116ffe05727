/* A GPU runtime without a GPU. Like a real one, it calls malloc and itself, and checks frees. */
#include "suites/self/observe/programs/gpu.h"

#include <stdbool.h>
#include <stdlib.h>

struct header {
    _Alignas(max_align_t) bool on_host;
};

static int obtain(void **result, size_t size, bool on_host)
{
    struct header *header = size <= GPU_CAPACITY ? malloc(sizeof(*header) + size) : NULL;

    if (header == NULL)
        return GPU_OUT_OF_MEMORY;
    header->on_host = on_host;
    *result = header + 1;
    return 0;
}

static int release(void *pointer, bool on_host)
{
    if (pointer == NULL)
        return 0;

    struct header *header = (struct header *)pointer - 1;
    if (header->on_host != on_host)
        return GPU_INVALID_VALUE;
    free(header);
    return 0;
}

#define DEFINE_RUNTIME(prefix)                                               \
    int prefix##Malloc(void **result, size_t size)                           \
    {                                                                        \
        return obtain(result, size, false);                                  \
    }                                                                        \
    int prefix##MallocHost(void **result, size_t size)                       \
    {                                                                        \
        return prefix##HostAlloc(result, size, 0);                           \
    }                                                                        \
    int prefix##HostAlloc(void **result, size_t size, unsigned flags)        \
    {                                                                        \
        return flags != 0 ? GPU_INVALID_VALUE : obtain(result, size, true);  \
    }                                                                        \
    int prefix##MallocManaged(void **result, size_t size, unsigned flags)    \
    {                                                                        \
        return flags != 1 ? GPU_INVALID_VALUE : obtain(result, size, false); \
    }                                                                        \
    int prefix##Free(void *pointer)                                          \
    {                                                                        \
        return release(pointer, false);                                      \
    }                                                                        \
    int prefix##FreeHost(void *pointer)                                      \
    {                                                                        \
        return release(pointer, true);                                       \
    }

DEFINE_RUNTIME(cuda)
DEFINE_RUNTIME(hip)

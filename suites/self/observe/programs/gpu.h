/* The allocation calls that CUDA and HIP have in common, for each of the two prefixes. */
#ifndef SUITES_SELF_OBSERVE_PROGRAMS_GPU_H
#define SUITES_SELF_OBSERVE_PROGRAMS_GPU_H

#include <stddef.h>

enum { GPU_INVALID_VALUE = 1, GPU_OUT_OF_MEMORY = 2, GPU_CAPACITY = 1 << 20 };

#define GPU_RUNTIME(prefix)                                                \
    int prefix##Malloc(void **result, size_t size);                        \
    int prefix##MallocHost(void **result, size_t size);                    \
    int prefix##HostAlloc(void **result, size_t size, unsigned flags);     \
    int prefix##MallocManaged(void **result, size_t size, unsigned flags); \
    int prefix##Free(void *pointer);                                       \
    int prefix##FreeHost(void *pointer);

#pragma GCC visibility push(default)
GPU_RUNTIME(cuda)
GPU_RUNTIME(hip)
#pragma GCC visibility pop

#endif

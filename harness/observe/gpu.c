/* The wrappers of CUDA's and HIP's allocation calls, declared here so that no toolkit is needed. */
#include "harness/shim/core/call.h"
#include "harness/shim/core/shim.h"

#include <stddef.h>

/* The two runtimes number these errors alike. */
enum gpu_status { GPU_SUCCESS = 0, GPU_OUT_OF_MEMORY = 2, GPU_NO_DRIVER = 35 };

static bool begin(struct call *call, enum gpu_memory memory)
{
    shim_start();
    call->block.kind = (uint8_t)memory;
    call->point = (enum point)(POINT_GPU_DEVICE + (int)memory);
    return obtain_begin(call);
}

static int end(struct call *call, void **result, int status)
{
    if (call->refused && result != NULL)
        *result = NULL;
    obtain_end(call, status == GPU_SUCCESS && result != NULL ? *result : NULL);
    return status;
}

static int release(struct call *call, void *pointer, int (*real)(void *))
{
    if (real == NULL)
        return GPU_NO_DRIVER;
    if (pointer == NULL) { /* Programs do this to make the runtime start. */
        shim_quiet_begin();
        const int started = real(pointer);
        shim_quiet_end();
        return started;
    }

    shim_start();
    release_begin(call, pointer);
    const int status = real(pointer);
    if (status == GPU_SUCCESS)
        release_end(call);
    else
        release_undo(call);
    return status;
}

#define OBTAINING(name, memory, parameters, arguments)                    \
    EXPORTED int name parameters;                                         \
    int name parameters                                                   \
    {                                                                     \
        struct call call = CALL(SOURCE_GPU, POINT_NONE, size);            \
        __typeof__(&name) real = NEXT(name);                              \
                                                                          \
        if (!begin(&call, memory))                                        \
            return end(&call, result, GPU_OUT_OF_MEMORY);                 \
        return end(&call, result, real ? real arguments : GPU_NO_DRIVER); \
    }

#define PLAIN(name, memory) OBTAINING(name, memory, (void **result, size_t size), (result, size))
#define WITH_FLAGS(name, memory) \
    OBTAINING(name, memory, (void **result, size_t size, unsigned flags), (result, size, flags))

#define RELEASING(name)                                     \
    EXPORTED int name(void *pointer);                       \
    int name(void *pointer)                                 \
    {                                                       \
        struct call call = CALL(SOURCE_GPU, POINT_NONE, 0); \
                                                            \
        return release(&call, pointer, NEXT(name));         \
    }

PLAIN(cudaMalloc, GPU_DEVICE)
PLAIN(cudaMallocHost, GPU_HOST)
WITH_FLAGS(cudaHostAlloc, GPU_HOST)
WITH_FLAGS(cudaMallocManaged, GPU_MANAGED)
RELEASING(cudaFree)
RELEASING(cudaFreeHost)

PLAIN(hipMalloc, GPU_DEVICE)
PLAIN(hipMallocHost, GPU_HOST)
WITH_FLAGS(hipHostAlloc, GPU_HOST)
WITH_FLAGS(hipHostMalloc, GPU_HOST)
WITH_FLAGS(hipMallocManaged, GPU_MANAGED)
RELEASING(hipFree)
RELEASING(hipFreeHost)
RELEASING(hipHostFree)

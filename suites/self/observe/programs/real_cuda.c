/* Calls the real CUDA runtime. Without a device the calls fail, and must be counted so. */
#include <ompact/fault.h>

#include "check.h"
#include "gpu.h"

int cudaGetDeviceCount(int *count);

int main(void)
{
    struct ompact_usage usage;
    void *block = NULL;
    int devices = 0;
    const int status = cudaGetDeviceCount(&devices);

    ompact_region_start("cuda");
    CHECK(cudaMalloc(&block, 1000) == status && cudaFree(block) == status);
    CHECK(cudaMallocHost(&block, 1000) == status && cudaFreeHost(block) == status);
    ompact_region_stop();

    CHECK(balanced("cuda", NULL, 2, status == 0 ? 2000 : 0));
    CHECK(ompact_region_read("cuda", "gpu", &usage) == 0 &&
          usage.failures == (status == 0 ? 0 : 2));
    CHECK(ompact_fail("gpu/*") == 0 && cudaMalloc(&block, 1) == GPU_OUT_OF_MEMORY);
    printf("%d devices, status %d\n", devices, status);
    return 0;
}

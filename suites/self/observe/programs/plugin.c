/* A library to be loaded late. It knows nothing of ompact. */
#include "gpu.h"

#include <stdlib.h>

int plugin_work(void);

int plugin_work(void)
{
    void *block = NULL;

    free(malloc(100));
    cudaMalloc(&block, 2000);
    return cudaFree(block);
}

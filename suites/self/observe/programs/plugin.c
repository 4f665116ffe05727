/* A library to be loaded late. It knows nothing of ompact. */
#include "gpu.h"

#include <stdlib.h>

void plugin_work(void);

void plugin_work(void)
{
    void *block = NULL;

    free(malloc(100));
    cudaMalloc(&block, 2000);
    cudaFree(block);
}

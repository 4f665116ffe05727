/* Needs: dynamic_allocators */
#include "../common.h"

#pragma omp requires dynamic_allocators

int main(void)
{
    int served = 0;

    require(fits(64, omp_null_allocator), "the default allocator has no room");
#pragma omp target map(from : served)
    {
        int *volatile block = (int *)omp_alloc(sizeof *block, omp_null_allocator);

        served = block != NULL && (*block = 1);
        omp_free(block, omp_null_allocator);
    }
    expect(served, "the null handle serves in the region", "it gave NULL");
    return 0;
}

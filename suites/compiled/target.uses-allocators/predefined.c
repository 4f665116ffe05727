/* Needs: uses_predefined */
#include "../common.h"

int main(void)
{
    int served = 0;

    require(fits(64, omp_default_mem_alloc), "default memory has no room");
#pragma omp target uses_allocators(omp_default_mem_alloc) map(from : served)
    {
        int *volatile block = (int *)omp_alloc(sizeof *block, omp_default_mem_alloc);

        served = block != NULL && (*block = 1);
        omp_free(block, omp_default_mem_alloc);
    }
    expect(served, "a predefined allocator in the clause serves in the region", "it gave NULL");
    return 0;
}

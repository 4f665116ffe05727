/* Needs: uses_modifiers */
#include "../common.h"

int main(void)
{
    const omp_alloctrait_t given[3] = { { omp_atk_alignment, 4096 },
                                        { omp_atk_pool_size, POOL },
                                        { omp_atk_fallback, omp_atv_null_fb } };
    omp_allocator_handle_t own = omp_null_allocator;
    volatile uintptr_t small = 0, large = 0;

    make_allocator(4096, POOL);
#pragma omp target uses_allocators(traits(given) : own) map(from : small, large)
    {
        small = (uintptr_t)omp_alloc(64, own);
        large = (uintptr_t)omp_alloc(POOL + 1, own);
        if (small != 0)
            omp_free((void *)small, own);
    }
    require(small != 0, "the allocator serves nothing in the region");
    expect(small % 4096 == 0 && large == 0,
           "the region's allocator has the alignment, the pool and the fallback of its traits",
           "it acts without them");
    return 0;
}

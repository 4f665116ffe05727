/* Needs: dynamic_allocators */
/* Rests on: free.after-fallback/beside_target */
#include "../common.h"

#pragma omp requires dynamic_allocators

enum { SMALL_POOL = 16 * 1024, MOST = 9 * 1024 };
enum finding { HELD, REFUSED, MISALIGNED, OVERFULL, STILL_TAKEN, NO_FALLBACK };

#pragma omp declare target
static enum finding use_pools(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, SMALL_POOL },
                                  { omp_atk_alignment, 512 },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t strict = omp_init_allocator(omp_default_mem_space, 3, traits);
    const omp_allocator_handle_t lenient = omp_init_allocator(omp_default_mem_space, 1, traits);
    void *volatile block = NULL;

    if (strict == omp_null_allocator || lenient == omp_null_allocator ||
        (block = omp_alloc(MOST, strict)) == NULL)
        return REFUSED;
    if ((uintptr_t)block % 512 != 0)
        return MISALIGNED;

    void *volatile other = omp_alloc(MOST, strict);
    if (other != NULL)
        return OVERFULL;
    omp_free(block, strict);
    if ((block = omp_alloc(MOST, strict)) == NULL)
        return STILL_TAKEN;
    if ((other = omp_alloc(SMALL_POOL + 1, lenient)) == NULL)
        return NO_FALLBACK;
    omp_free(block, strict);
    omp_free(other, lenient);
    omp_destroy_allocator(strict);
    omp_destroy_allocator(lenient);
    return HELD;
}
#pragma omp end declare target

int main(void)
{
    enum finding finding = use_pools();

    require(finding == HELD, "the same steps go wrong outside a target region");
#pragma omp target map(from : finding)
    finding = use_pools();
    require(finding != REFUSED, "the allocator was refused in the region, or serves nothing");
    expect(finding != MISALIGNED, "a block in the region has its trait's alignment", "it does not");
    expect(finding != OVERFULL, "a full pool in the region gives NULL", "it gave a block");
    expect(finding != STILL_TAKEN, "a pool in the region gets freed room back", "it does not");
    expect(finding != NO_FALLBACK, "a full pool in the region falls back", "it gave NULL");
    return 0;
}

/* Needs: default_arguments default_arguments_of_5_1 */
#include "../common.h"

static void expect_from(omp_allocator_handle_t handle, void *block, const char *expected)
{
    expect(block && !fits(VARIABLE, handle), expected, "its pool is untouched");
    omp_free(block, handle);
    require(fits(VARIABLE, handle), "the pool does not get its room back");
}

int main()
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);

    omp_set_default_allocator(handle);
    require(!fits(POOL + 1, omp_null_allocator), "the default allocator cannot be set");
    expect_from(handle, omp_aligned_alloc(64, VARIABLE),
                "omp_aligned_alloc(alignment, size) asks the default allocator");
    expect_from(handle, omp_calloc(1, VARIABLE),
                "omp_calloc(count, size) asks the default allocator");
    expect_from(handle, omp_aligned_calloc(64, 1, VARIABLE),
                "omp_aligned_calloc(alignment, count, size) asks the default allocator");
    expect_from(handle, omp_realloc(omp_alloc(64, handle), VARIABLE),
                "omp_realloc(block, size) asks the block's allocator");
    return 0;
}

/* Needs: default_arguments */
#include "../common.h"

int main()
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);

    omp_set_default_allocator(handle);
    require(!fits(POOL + 1, omp_null_allocator), "the default allocator cannot be set");

    void *block = omp_alloc(VARIABLE);

    expect(block && !fits(VARIABLE, handle), "omp_alloc(size) asks the default allocator",
           "its pool is untouched");
    omp_free(block, omp_null_allocator);
    require(fits(VARIABLE, handle), "the null handle does not free");
    omp_free(omp_alloc(VARIABLE));
    expect(fits(VARIABLE, handle), "omp_free(block) gives the room back", "it is still taken");
    return 0;
}

/* Needs: directive */
#include "../common.h"

static void declare(omp_allocator_handle_t current)
{
    char variable[VARIABLE];
#pragma omp allocate(variable)

    expect(!fits(VARIABLE, current),
           "with no allocator clause, the variable takes room from the default allocator",
           "it took none");
    expect(is_aligned(variable, 4096), "the variable has the default allocator's alignment of 4096",
           "it is less aligned");
}

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(4096, POOL);

    omp_set_default_allocator(handle);
    require(!fits(POOL + 1, omp_null_allocator), "the default allocator cannot be set");
    declare(handle);
    return 0;
}

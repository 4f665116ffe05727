/* Needs: directive */
#include "../common.h"

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(4096, POOL);
    char variable[VARIABLE];
#pragma omp allocate(variable) allocator(handle)

    expect(!fits(VARIABLE, handle), "the variable takes room from the allocator's pool",
           "it took none");
    expect(is_aligned(variable, 4096), "the variable has the allocator's alignment of 4096",
           "it is less aligned");
    return 0;
}

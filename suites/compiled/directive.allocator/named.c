#include "../common.h"

int main(void)
{
    const omp_allocator_handle_t allocator = make_allocator(4096, POOL);
    char variable[VARIABLE];
#pragma omp allocate(variable) allocator(allocator)

    expect(!fits(VARIABLE, allocator), "the variable takes room from the allocator's pool",
           "it took none");
    expect(is_aligned(variable, 4096), "the variable has the allocator's alignment of 4096",
           "it is less aligned");
    return 0;
}

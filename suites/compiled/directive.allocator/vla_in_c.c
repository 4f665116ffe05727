/* Needs: directive directive_vla */
#include "../common.h"

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(4096, POOL);
    const volatile size_t length = VARIABLE;
    char variable[length];
#pragma omp allocate(variable) allocator(handle)

    expect(!fits(VARIABLE, handle) && is_aligned(variable, 4096),
           "an array of variable length comes from the allocator", "it comes from elsewhere");
    return 0;
}

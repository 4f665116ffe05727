/* Needs: directive */
#include "../common.h"

static int declare(omp_allocator_handle_t handle, int leave_early)
{
    char variable[VARIABLE];
#pragma omp allocate(variable) allocator(handle)

    require(!fits(VARIABLE, handle), "the variable takes no room from the pool");
    if (leave_early)
        return 0;
    return is_aligned(variable, 16);
}

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);

    for (int round = 0; round < ROUNDS; round++) {
        declare(handle, round % 2);
        expect(fits(VARIABLE, handle), "the pool has its room back when the variable's scope ends",
               "it is still taken");
    }
    return 0;
}

/* Needs: directive */
/* Rests on: directive.release/scope */
#include "../common.h"

static void expect_room(omp_allocator_handle_t handle, const char *expected)
{
    expect(fits(VARIABLE, handle), expected, "it is still taken");
}

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);
    const volatile int jumps = 1;

    for (int round = 0; round < 3; round++) {
        expect_room(handle, "the pool has its room back after continue");

        char variable[VARIABLE];
#pragma omp allocate(variable) allocator(handle)

        require(is_aligned(variable, 1) && !fits(VARIABLE, handle),
                "the variable takes no room from the pool");
        if (round == 0 && jumps)
            continue;
        if (jumps)
            break;
    }
    expect_room(handle, "the pool has its room back after break");
    {
        char variable[VARIABLE];
#pragma omp allocate(variable) allocator(handle)

        if (is_aligned(variable, 1) && jumps)
            goto outside;
        return 77;
    }
outside:
    expect_room(handle, "the pool has its room back after goto");
    return 0;
}

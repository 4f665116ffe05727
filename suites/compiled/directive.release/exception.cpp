/* Needs: directive */
/* Rests on: directive.release/scope */
#include "../common.h"

static void declare_and_throw(omp_allocator_handle_t handle)
{
    char variable[VARIABLE];
#pragma omp allocate(variable) allocator(handle)

    require(is_aligned(variable, 1) && !fits(VARIABLE, handle),
            "the variable takes no room from the pool");
    throw 1;
}

int main()
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);

    try {
        declare_and_throw(handle);
    } catch (int) {
        expect(fits(VARIABLE, handle), "the pool has its room back after an exception",
               "it is still taken");
    }
    return 0;
}

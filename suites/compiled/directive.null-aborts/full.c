/* Needs: directive */
#include "../common.h"
#include "../ending.h"

static void declare(omp_allocator_handle_t handle)
{
    char variable[VARIABLE];
#pragma omp allocate(variable) allocator(handle)

    is_aligned(variable, 16);
    _exit(CARRIED_ON);
}

int main(void)
{
    expect_end_when_full(declare);
    return 0;
}

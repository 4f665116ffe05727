/* Needs: clause */
#include "../common.h"

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(16, POOL);
    char variable[VARIABLE];
    int took_room = 0;

    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(1) private(variable) allocate(handle : variable)
        took_room = is_aligned(variable, 1) && !fits(VARIABLE, handle);

        require(took_room, "the private copy takes no room from the pool");
        expect(fits(VARIABLE, handle), "the pool has its room back when the construct ends",
               "it is still taken");
    }
    return 0;
}

/* Needs: clause */
#include "../common.h"

enum { MOST_OF_POOL = 400 * 1024 };

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(16, 2 * (size_t)POOL);
    char variable[VARIABLE];

    require(fits(MOST_OF_POOL, handle), "the pool does not hold two copies");
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(2) private(variable) allocate(handle : variable)
        is_aligned(variable, 1);

        expect(fits(MOST_OF_POOL, handle),
               "the pool has the room of every thread's copy back when the construct ends",
               "some is still taken");
    }
    return 0;
}

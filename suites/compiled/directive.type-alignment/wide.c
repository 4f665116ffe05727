/* Needs: directive */
#include "../common.h"

struct wide {
    char bytes[512];
} __attribute__((aligned(512)));

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(1, 16 * (size_t)POOL);

    for (size_t round = 0; round < ROUNDS; round++) {
        shift_heap(handle, round);

        struct wide first;
        struct wide second;
#pragma omp allocate(first, second) allocator(handle)
        expect(is_aligned(&first, 512) && is_aligned(&second, 512),
               "the variables have their type's alignment of 512", "one is less aligned");
    }
    return 0;
}

/* Needs: clause */
#include "../common.h"

struct wide {
    char bytes[512];
} __attribute__((aligned(512)));

int main(void)
{
    const omp_allocator_handle_t handle = make_allocator(1, 16 * (size_t)POOL);
    struct wide first;
    struct wide second;
    int misaligned = 0;

    for (size_t round = 0; round < ROUNDS; round++) {
        shift_heap(handle, round);
#pragma omp parallel num_threads(2) private(first, second) allocate(handle : first, second) reduction(+ : misaligned)
        misaligned += !is_aligned(&first, 512) || !is_aligned(&second, 512);
#pragma omp parallel num_threads(2) private(first, second) allocate(first, second) reduction(+ : misaligned)
        misaligned += !is_aligned(&first, 512) || !is_aligned(&second, 512);
    }
    expect(misaligned == 0, "private copies have their type's alignment of 512",
           "some are less aligned");
    return 0;
}

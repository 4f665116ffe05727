/* Needs: directive directive_align */
#include "../common.h"

struct wide {
    char bytes[512];
} __attribute__((aligned(512)));

int main(void)
{
    const omp_allocator_handle_t loose = make_allocator(32, 16 * (size_t)POOL);
    const omp_allocator_handle_t strict = make_allocator(4096, 16 * (size_t)POOL);

    for (size_t round = 0; round < ROUNDS; round++) {
        shift_heap(loose, round);
        shift_heap(strict, round);

        char by_clause[24];
#pragma omp allocate(by_clause) allocator(loose) align(2048)
        char by_trait[24];
#pragma omp allocate(by_trait) allocator(strict) align(64)
        struct wide by_type;
#pragma omp allocate(by_type) allocator(loose) align(64)

        expect(is_aligned(by_clause, 2048), "align(2048) wins over a trait of 32",
               "the variable is less aligned");
        expect(is_aligned(by_trait, 4096), "a trait of 4096 wins over align(64)",
               "the variable is less aligned");
        expect(is_aligned(&by_type, 512), "a type's 512 wins over align(64)",
               "the variable is less aligned");
    }
    return 0;
}

/* Needs: clause */
#include "../common.h"

int main(void)
{
    const omp_allocator_handle_t small = make_allocator(16, POOL);
    const omp_allocator_handle_t aligned = make_allocator(4096, 16 * (size_t)POOL);
    char large[VARIABLE];
    int blank = 0;
    int copied = 7;
    int took_room = 0;
    int misaligned = 0;

#pragma omp parallel num_threads(1) private(large) allocate(small : large)
    took_room = is_aligned(large, 1) && !fits(VARIABLE, small);
    expect(took_room, "a private copy takes room from the allocator's pool", "it took none");

    require(holds_small_variables(aligned), "the pool is too small");
#pragma omp parallel num_threads(4) private(blank) firstprivate(copied) allocate(aligned : blank, copied) reduction(+ : misaligned)
    misaligned += !is_aligned(&blank, 4096) || !is_aligned(&copied, 4096) || copied != 7;
    expect(misaligned == 0,
           "every thread's copies have the allocator's alignment of 4096, and their values",
           "some do not");
    return 0;
}

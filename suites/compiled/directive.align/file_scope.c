/* Needs: directive_global directive_global_align */
/* Rests on: directive.allocator/static */
#include "../common.h"

char one[3] = "a", two[3] = "b";
#pragma omp allocate(one, two) allocator(omp_default_mem_alloc) align(4096)

int main(void)
{
    expect(is_aligned(one, 4096) && is_aligned(two, 4096),
           "static variables have the alignment of 4096 that was asked for", "one is less aligned");
    return 0;
}

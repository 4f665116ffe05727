/* Needs: directive_static directive_global */
/* Rests on: nothing */
#include "../common.h"

int in_file[3] = { 1, 2, 3 };
#pragma omp allocate(in_file) allocator(omp_high_bw_mem_alloc)

static int count_calls(void)
{
    static int calls = 10;
#pragma omp allocate(calls) allocator(omp_large_cap_mem_alloc)

    return ++calls;
}

int main(void)
{
    const int first = count_calls();

    expect(in_file[2] == 3 && first == 11, "static variables start with their initial values",
           "one does not");
    expect(count_calls() == 12, "a static variable keeps its value between calls", "it does not");
    return 0;
}

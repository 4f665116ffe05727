/* Takes HBW through the allocate clause alone: 3 MiB for each of two threads. */
#include <omp.h>
#include <string.h>

static char tile[3 << 20];

int main(void)
{
    int sum = 0;

#pragma omp parallel num_threads(2) private(tile) allocate(omp_high_bw_mem_alloc : tile) \
    reduction(+ : sum)
    {
        memset(tile, 1, sizeof(tile));
#pragma omp barrier
        sum += ((volatile char *)tile)[0];
    }
    return sum == 2 ? 0 : 1;
}

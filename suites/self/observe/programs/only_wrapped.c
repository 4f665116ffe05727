/* Calls nothing of libgomp's or memkind's but what the library wraps. */
#include "check.h"

#include <hbwmalloc.h>
#include <omp.h>

int main(void)
{
    ompact_region_start("r");
    omp_free(omp_alloc(10, omp_default_mem_alloc), omp_default_mem_alloc);
    hbw_free(hbw_malloc(200));
    ompact_region_stop();
    CHECK(balanced("r", "openmp", 1, 10) && balanced("r", "memkind", 1, 200));
    return 0;
}

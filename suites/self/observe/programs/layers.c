/* An OpenMP block is counted in each layer that it passes, and once in the total. */
#include <ompact/hooks.h>

#include "check.h"

#include <omp.h>

static void *watched;

static void note_release(void *address, size_t length, void *released)
{
    if (address == watched && length >= 1000)
        *(bool *)released = true;
}

int main(void)
{
    struct ompact_usage heap;
    struct ompact_usage kinds;
    bool released = false;

    omp_get_max_threads();
    omp_free(omp_alloc(1, omp_default_mem_alloc), omp_default_mem_alloc);
    CHECK(ompact_hooks_register(OMPACT_HOOKS_BLOCKS, NULL, note_release, &released) == 0);

    ompact_region_start("openmp");
    watched = omp_alloc(1000, omp_default_mem_alloc);
    omp_free(watched, omp_default_mem_alloc);
    ompact_region_stop();

    CHECK(ompact_hooks_unregister(OMPACT_HOOKS_BLOCKS, NULL, note_release, &released) == 0);
    CHECK(released && balanced("openmp", "openmp", 1, 1000) && balanced("openmp", NULL, 1, 1000));
    ompact_region_read("openmp", "malloc", &heap);
    ompact_region_read("openmp", "memkind", &kinds);
    CHECK(heap.calls + kinds.calls == 1 && heap.bytes_freed + kinds.bytes_freed >= 1000);
    return 0;
}

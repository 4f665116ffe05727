#include <omp.h>

#pragma omp requires dynamic_allocators

void probe(void)
{
#pragma omp target
    {
        const omp_allocator_handle_t own = omp_init_allocator(omp_default_mem_space, 0, 0);

        omp_free(omp_alloc(1, own), own);
        omp_destroy_allocator(own);
    }
}

/* Needs: dynamic_allocators */
#include "../common.h"

/* A runtime may take other paths once a program has a target region. */
int main(void)
{
    omp_alloctrait_t trait = { omp_atk_pool_size, 16 };
    const omp_allocator_handle_t tiny = omp_init_allocator(omp_default_mem_space, 1, &trait);
    int has_run = 0;

    require(tiny != omp_null_allocator, "the allocator was refused");
#pragma omp target map(from : has_run)
    has_run = 1;

    void *volatile block = omp_alloc(1024, tiny);

    require(has_run && block != NULL, "the fallback does not serve");
    omp_free(block, tiny);
    return 0;
}

#include <omp.h>

void use(void *address);

void probe(void)
{
    omp_alloctrait_t trait = { omp_atk_fallback, omp_atv_null_fb };

    use(omp_alloc(1, omp_init_allocator(omp_default_mem_space, 1, &trait)));
}

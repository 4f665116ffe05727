#include <omp.h>

static int runs_out(int count, omp_alloctrait_t *traits)
{
    for (int round = 0; round <= 70000; round++) {
        omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, count, traits);

        if (allocator == omp_null_allocator)
            return round > 0;
        omp_destroy_allocator(allocator);
    }
    return 0;
}

int main(void)
{
    omp_alloctrait_t pool[] = { { omp_atk_pool_size, 65536 },
                                { omp_atk_fallback, omp_atv_null_fb } };
    omp_alloctrait_t chain[] = { { omp_atk_fallback, omp_atv_allocator_fb },
                                 { omp_atk_fb_data, omp_default_mem_alloc } };

    return runs_out(0, pool) || runs_out(2, pool) || runs_out(2, chain);
}

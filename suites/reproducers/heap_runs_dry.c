#include <omp.h>
#include <stddef.h>

static int runs_dry(omp_allocator_handle_t allocator, size_t size)
{
    for (int round = 0; round <= 100000; round++) {
        void *volatile block = omp_alloc(size, allocator);

        if (!block)
            return round > 0;
        omp_free(block, omp_null_allocator);
    }
    return 0;
}

int main(void)
{
    static const size_t sizes[] = { 2 << 20, 9001, 200 };
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, 16 },
                                  { omp_atk_fallback, omp_atv_allocator_fb },
                                  { omp_atk_fb_data, omp_null_allocator } };
    omp_allocator_handle_t allocator = omp_default_mem_alloc;

    /* Directly, and then through ever more fallbacks. */
    for (int hops = 0; hops <= 4 && allocator != omp_null_allocator; hops++) {
        for (int i = 0; i < 3; i++)
            if (runs_dry(allocator, sizes[i]))
                return 1;
        traits[2].value = allocator;
        allocator = omp_init_allocator(omp_default_mem_space, hops == 0 ? 1 : 3, traits);
    }
    return 0;
}

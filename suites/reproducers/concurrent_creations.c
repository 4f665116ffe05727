#include <omp.h>

enum { COUNT = 2000, ROUNDS = 100 };

int main(void)
{
    static omp_allocator_handle_t pools[COUNT];
    omp_alloctrait_t trait = { omp_atk_pool_size, 65536 };

    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for num_threads(4)
        for (int i = 0; i < COUNT; i++)
            pools[i] = omp_init_allocator(omp_default_mem_space, 1, &trait);

        for (int i = 0; i < COUNT; i++)
            for (int j = 0; j < i; j++)
                if (pools[i] != omp_null_allocator && pools[i] == pools[j])
                    return 1; /* Two calls gave one allocator. */

#pragma omp parallel for num_threads(4)
        for (int i = 0; i < COUNT; i++)
            omp_destroy_allocator(pools[COUNT - 1 - i]);
    }
    return 0;
}

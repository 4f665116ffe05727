#include <omp.h>
#include <stdatomic.h>
#include <stddef.h>

enum { POOL = 1 << 20, ROUNDS = 5000000 };

int main(void)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, POOL },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 2, traits);
    atomic_int refused = 0;

    if (pool == omp_null_allocator)
        return 0;
#pragma omp parallel num_threads(3)
    for (int round = 0; round < ROUNDS && !refused; round++) {
        /* The other threads ask for more than the pool, and so never hold any of it. */
        const int modest = omp_get_thread_num() == 0;
        void *volatile block = omp_alloc(modest ? 64 : 2 * POOL, pool);

        if (block)
            omp_free(block, pool);
        else if (modest)
            refused = 1;
    }
    return refused;
}

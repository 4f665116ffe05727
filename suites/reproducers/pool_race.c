#include <omp.h>
#include <stdatomic.h>
#include <stddef.h>

#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

enum { POOL = 65536, MOST = 40960, ROUNDS = 2000000 };

int main(void)
{
    const omp_uintptr_t hints[] = { omp_atv_contended, omp_atv_uncontended };
    atomic_int holders = 0, overflowed = 0;

    for (int i = 0; i < 2; i++) {
        omp_alloctrait_t traits[] = { { omp_atk_sync_hint, hints[i] },
                                      { omp_atk_pool_size, POOL },
                                      { omp_atk_fallback, omp_atv_null_fb } };
        omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);

        if (pool == omp_null_allocator)
            continue;
#pragma omp parallel num_threads(4)
        for (int round = 0; round < ROUNDS && !overflowed; round++) {
            void *block = REQUEST(MOST, pool);

            if (!block)
                continue;
            holders++;
            for (int wait = 0; wait < 100; wait++)
                if (holders > 1)
                    overflowed = 1; /* Two such blocks are more than the pool. */
            holders--;
            omp_free(block, pool);
        }
    }
    return overflowed;
}

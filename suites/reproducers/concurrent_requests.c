#include <omp.h>
#include <string.h>

#ifndef REQUEST
#define REQUEST(size, allocator) omp_alloc(size, allocator)
#endif

enum { POOL = 1 << 20, SIZE = 64, ROUNDS = 1000000 };

static size_t largest_fit(omp_allocator_handle_t pool)
{
    for (size_t size = POOL + 4096; size > 0; size -= SIZE) {
        void *block = omp_alloc(size, pool);

        if (block) {
            omp_free(block, pool);
            return size;
        }
    }
    return 0;
}

/* Whether every request was served, and every block kept its bytes. */
static int race(omp_allocator_handle_t allocator, size_t size)
{
    int sound = 1;

#pragma omp parallel num_threads(4) reduction(&& : sound)
    for (int round = 0; round < (size > SIZE ? ROUNDS / 50 : ROUNDS) && sound; round++) {
        const char tag = (char)(1 + omp_get_thread_num());
        char *volatile block = REQUEST(size, allocator);

        if (block)
            memset(block, tag, SIZE);
        for (int i = 0; i < SIZE; i++)
            sound = sound && block && block[i] == tag;
        if (block)
            omp_free(block, allocator);
    }
    return sound;
}

int main(void)
{
    const omp_uintptr_t hints[] = { omp_atv_contended, omp_atv_uncontended };

    for (int i = 0; i < 2; i++) {
        omp_alloctrait_t traits[] = { { omp_atk_sync_hint, hints[i] },
                                      { omp_atk_pool_size, POOL },
                                      { omp_atk_fallback, omp_atv_null_fb } };
        omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
        const size_t room = pool == omp_null_allocator ? 0 : largest_fit(pool);

        if (room > POOL / 4 && (!race(pool, SIZE) || largest_fit(pool) != room))
            return 1;
    }
    return !(race(omp_default_mem_alloc, SIZE) && race(omp_default_mem_alloc, 256 << 10) &&
             race(omp_large_cap_mem_alloc, SIZE) && race(omp_high_bw_mem_alloc, SIZE) &&
             race(omp_low_lat_mem_alloc, SIZE));
}

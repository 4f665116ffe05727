/*
 * An ordinary OpenMP program, valid as C and as C++. It fills pools to the last byte, which no
 * host runtime allows, so it passes only if the reference served it.
 */
#include "expect.h"

#include <omp.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>

static omp_allocator_handle_t make_pool(size_t size, omp_uintptr_t access)
{
    omp_alloctrait_t traits[] = { { omp_atk_pool_size, size },
                                  { omp_atk_access, access },
                                  { omp_atk_alignment, 256 },
                                  { omp_atk_pinned, omp_atv_default },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 5, traits);

    EXPECT(pool != omp_null_allocator);
    return pool;
}

static void use_every_routine(void)
{
    const omp_allocator_handle_t pool = make_pool(1000, omp_atv_all);
    char *block = (char *)omp_aligned_calloc(8, 50, 8, pool);

    EXPECT(block != NULL && block[399] == 0);
    block = (char *)omp_realloc(block, 600, omp_null_allocator, omp_null_allocator);
    EXPECT(block != NULL && (uintptr_t)block % 256 == 0);
    EXPECT(omp_calloc(1, 401, pool) == NULL && omp_aligned_alloc(1, 401, pool) == NULL);
    omp_free(block, pool);
    omp_destroy_allocator(pool);
    omp_free(memset(omp_alloc(1 << 20, omp_high_bw_mem_alloc), 1, 1 << 20), omp_null_allocator);
}

static void inherit_the_default(void)
{
    const omp_allocator_handle_t pool = make_pool(64, omp_atv_all);

    omp_set_default_allocator(pool);
#pragma omp parallel num_threads(2)
    {
        EXPECT(omp_get_default_allocator() == pool);
        omp_set_default_allocator(omp_low_lat_mem_alloc);
#pragma omp parallel num_threads(2)
        EXPECT(omp_get_default_allocator() == omp_low_lat_mem_alloc);
    }
    EXPECT(omp_get_default_allocator() == pool);
    omp_set_default_allocator(omp_default_mem_alloc);
    omp_destroy_allocator(pool);
}

/* How many threads of two nested teams of two can each hold a whole pool. */
static int count_groups(omp_uintptr_t access)
{
    const omp_allocator_handle_t pool = make_pool(64, access);
    void *blocks[4] = { NULL };
    int groups = 0;

#pragma omp parallel num_threads(2)
    {
        const int team = omp_get_thread_num();
#pragma omp parallel num_threads(2)
        {
            static int arrived[omp_atv_all + omp_atv_cgroup];
            int seen = 0;

            blocks[2 * team + omp_get_thread_num()] = omp_alloc(64, pool);
#pragma omp atomic
            arrived[access]++;
            while (seen < 4) { /* A thread that left early could be reused by the other team. */
                sched_yield();
#pragma omp atomic read
                seen = arrived[access];
            }
        }
    }
    for (int i = 0; i < 4; i++) {
        groups += blocks[i] != NULL;
        omp_free(blocks[i], pool);
    }
    omp_destroy_allocator(pool);
    return groups;
}

static void use_the_clause(size_t pool_size)
{
    const omp_allocator_handle_t pool = make_pool(pool_size, omp_atv_thread);
    char row[512];

    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2) private(row) allocate(pool : row)
        {
            char *volatile address = row;
            EXPECT((uintptr_t)address % 256 == 0 && omp_alloc(1, pool) == NULL);
        }
    }
    omp_destroy_allocator(pool);
}

int main(int argc, char **argv)
{
    omp_set_max_active_levels(2);
    use_the_clause(argc > 1 ? strtoul(argv[1], NULL, 10) : 512);
    use_every_routine();
    inherit_the_default();
    EXPECT(count_groups(omp_atv_thread) == 4 && count_groups(omp_atv_pteam) == 2);
    EXPECT(count_groups(omp_atv_cgroup) == 1 && count_groups(omp_atv_all) == 1);
    return 0;
}

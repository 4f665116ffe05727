/* Build with -fopenmp. Exits with 0 if the rule holds, 1 if not, and 77 if it cannot tell. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default) /* ompact looks the functions up by name. */

/* One variable fits the pool with room to spare; two do not. */
enum { POOL = 256 * 1024, VARIABLE = 144 * 1024, WITH_SPARE = 192 * 1024, ROUNDS = 16 };

static inline void require(int met, const char *otherwise)
{
    if (!met) {
        printf("skip: %s\n", otherwise);
        exit(77);
    }
}

static inline void expect(int held, const char *expected, const char *otherwise)
{
    if (!held) {
        printf("expected: %s\nobserved: %s\n", expected, otherwise);
        exit(1);
    }
}

static inline int is_aligned(const void *address, size_t alignment)
{
    const volatile uintptr_t number = (uintptr_t)address; /* Or the compiler assumes it. */

    return number % alignment == 0;
}

static inline int fits(size_t size, omp_allocator_handle_t allocator)
{
    void *block = omp_alloc(size, allocator);

    if (block != NULL)
        omp_free(block, allocator);
    return block != NULL;
}

static inline int holds_small_variables(omp_allocator_handle_t allocator)
{
    void *blocks[8];
    int served = 0;

    while (served < 8 && (blocks[served] = omp_alloc(8192, allocator)) != NULL)
        served++;
    for (int i = 0; i < served; i++)
        omp_free(blocks[i], allocator);
    return served == 8;
}

/* Keeps a block while there is room, so that no address is aligned by luck in every round. */
static inline void shift_heap(omp_allocator_handle_t allocator, size_t round)
{
    void *block = omp_alloc(16 + 48 * round, allocator);

    if (block != NULL && !holds_small_variables(allocator))
        omp_free(block, allocator);
    require(holds_small_variables(allocator), "the pool is too small");
}

/* A null_fb allocator, on whose traits omp_alloc has been seen to act. */
static inline omp_allocator_handle_t make_allocator(size_t alignment, size_t pool)
{
    omp_alloctrait_t traits[] = { { omp_atk_alignment, alignment },
                                  { omp_atk_pool_size, pool },
                                  { omp_atk_fallback, omp_atv_null_fb } };
    const omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 3, traits);
    require(allocator != omp_null_allocator, "the allocator was refused");

    void *block = omp_alloc(WITH_SPARE, allocator);
    require(block != NULL && is_aligned(block, alignment), "omp_alloc gave no aligned block");
    omp_free(block, allocator);
    require(fits(WITH_SPARE, allocator) && !fits(pool + 1, allocator), "the pool does not work");
    return allocator;
}

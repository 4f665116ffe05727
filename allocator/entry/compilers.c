/* Compiled code never tests these results, so where a variable is allocated NULL is no answer. */
#include "allocator/alloc.h"
#include "allocator/bits.h"
#include "allocator/entry/entry.h"

enum { STRICTEST_GUESS = 4096 };

void *GOMP_alloc(size_t alignment, size_t size, allocator_handle allocator)
{
    return alloc_block(allocator, size, alignment, ALLOC_NEVER_NULL);
}

void GOMP_free(void *block, allocator_handle owner)
{
    omp_free(block, owner);
}

void *__kmpc_alloc(int thread, size_t size, allocator_handle allocator)
{
    return __kmpc_aligned_alloc(thread, 1, size, allocator);
}

/* Clang leaves the type's own alignment out, but a type's size is a multiple of it. */
void *__kmpc_aligned_alloc(int thread, size_t alignment, size_t size, allocator_handle allocator)
{
    (void)thread;
    return GOMP_alloc(larger(alignment, smaller(size & -size, STRICTEST_GUESS)), size, allocator);
}

void *__kmpc_calloc(int thread, size_t count, size_t size, allocator_handle allocator)
{
    (void)thread;
    return omp_calloc(count, size, allocator);
}

void *__kmpc_realloc(int thread, void *block, size_t size, allocator_handle allocator,
                     allocator_handle owner)
{
    (void)thread;
    return omp_realloc(block, size, allocator, owner);
}

void __kmpc_free(int thread, void *block, allocator_handle owner)
{
    (void)thread;
    omp_free(block, owner);
}

/* libomp also calls this itself, in the middle of its start-up, when it reads OMP_ALLOCATOR. */
allocator_handle __kmpc_init_allocator(int thread, space_handle space, int count,
                                       const struct alloctrait *traits)
{
    (void)thread;
    return omp_init_allocator(space, count, traits);
}

void __kmpc_destroy_allocator(int thread, allocator_handle allocator)
{
    (void)thread;
    omp_destroy_allocator(allocator);
}

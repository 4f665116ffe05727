/* The routines of OpenMP 5.0 and 5.1. A block's descriptor names its owner, so no caller need. */
#include "allocator/alloc.h"
#include "allocator/allocator.h"
#include "allocator/bits.h"
#include "allocator/default_allocator.h"
#include "allocator/entry/entry.h"
#include "allocator/message.h"

allocator_handle omp_init_allocator(space_handle space, int count, const struct alloctrait *traits)
{
    if (count < 0)
        return NULL_ALLOCATOR;
    return foreign_is_space(space) ? foreign_create(space, count, traits)
                                   : allocator_create(space, traits, (size_t)count);
}

void omp_destroy_allocator(allocator_handle allocator)
{
    if (allocator_find(allocator) == NULL && foreign_is_allocator(allocator))
        foreign_destroy(allocator);
    else
        allocator_destroy(allocator);
}

void omp_set_default_allocator(allocator_handle allocator)
{
    default_allocator_set(allocator);
}

allocator_handle omp_get_default_allocator(void)
{
    return default_allocator_get();
}

static bool check_alignment(size_t alignment)
{
    if (is_power_of_two(alignment))
        return true;
    message_warn("a request is refused: its alignment, %zu, is no power of two", alignment);
    return false;
}

/* An array too large to measure becomes a request that must fail, and follow the fallback. */
static size_t array_size(size_t count, size_t size)
{
    size_t product = 0;

    return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

void *omp_alloc(size_t size, allocator_handle allocator)
{
    return alloc_plain(allocator, size);
}

void *omp_aligned_alloc(size_t alignment, size_t size, allocator_handle allocator)
{
    return check_alignment(alignment) ? alloc_block(allocator, size, alignment, ALLOC_PLAIN) : NULL;
}

void *omp_calloc(size_t count, size_t size, allocator_handle allocator)
{
    return omp_aligned_calloc(1, count, size, allocator);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, allocator_handle allocator)
{
    if (!check_alignment(alignment))
        return NULL;
    return alloc_block(allocator, array_size(count, size), alignment, ALLOC_ZEROED);
}

void *omp_realloc(void *block, size_t size, allocator_handle allocator, allocator_handle owner)
{
    (void)owner;
    return alloc_resize(block, size, allocator);
}

void omp_free(void *block, allocator_handle owner)
{
    (void)owner;
    if (block != NULL)
        alloc_release(block);
}

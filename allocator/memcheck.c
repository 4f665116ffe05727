#include "allocator/memcheck.h"

#include <valgrind/memcheck.h>

bool memcheck_is_watching;

/* Any address of ours can name the mempool. */
#define MEMPOOL (&memcheck_is_watching)

__attribute__((constructor)) static void create_mempool(void)
{
    memcheck_is_watching = RUNNING_ON_VALGRIND;
    VALGRIND_CREATE_MEMPOOL(MEMPOOL, RED_ZONE, false);
}

void memcheck_block_made(void *block, size_t size, size_t descriptor_size, bool zeroed)
{
    VALGRIND_MEMPOOL_ALLOC(MEMPOOL, block, size);
    memcheck_close((char *)block - descriptor_size, descriptor_size);
    if (zeroed)
        memcheck_open(block, size);
}

void memcheck_block_freed(void *block, size_t size)
{
    VALGRIND_MEMPOOL_FREE(MEMPOOL, block);
    VALGRIND_MAKE_MEM_UNDEFINED(block, size + RED_ZONE);
    memcheck_open((char *)block - RED_ZONE, RED_ZONE); /* The descriptor's end, closed just now. */
}

void memcheck_open(const void *start, size_t size)
{
    VALGRIND_MAKE_MEM_DEFINED(start, size);
}

void memcheck_close(const void *start, size_t size)
{
    VALGRIND_MAKE_MEM_NOACCESS(start, size);
}

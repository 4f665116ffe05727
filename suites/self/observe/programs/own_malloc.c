/* A heap inside the executable, as a statically linked allocator is. It never reuses a block. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { HEAP_BYTES = 1 << 20, GRAIN = 16 };

static _Alignas(GRAIN) char heap[HEAP_BYTES];
static size_t used;

void *malloc(size_t size)
{
    char *block = heap + used;

    if (size > HEAP_BYTES / 2 - used)
        return NULL;
    used += size / GRAIN * GRAIN + GRAIN;
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *memalign(size_t alignment, size_t size)
{
    used += -(size_t)(heap + used) % alignment;
    return malloc(size);
}

void *realloc(void *pointer, size_t size)
{
    void *block = malloc(size);

    return block && pointer ? memmove(block, pointer, size) : block;
}

void free(void *pointer)
{
    (void)pointer;
}

/* To be preloaded: a heap that keeps its large blocks in HBW. */
#include <memkind.h>
#include <stdlib.h>

enum { LARGE = 1 << 20 };

static memkind_t kind_for(size_t size)
{
    return size < LARGE ? MEMKIND_DEFAULT : MEMKIND_HBW;
}

void *malloc(size_t size)
{
    return memkind_malloc(kind_for(size), size);
}

void *calloc(size_t count, size_t size)
{
    return memkind_calloc(kind_for(count * size), count, size);
}

void *realloc(void *pointer, size_t size)
{
    return pointer == NULL ? malloc(size) : memkind_realloc(NULL, pointer, size);
}

void free(void *pointer)
{
    memkind_free(NULL, pointer);
}

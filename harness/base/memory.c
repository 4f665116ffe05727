#include "harness/base/memory.h"

#include "harness/base/status.h"

#include <stdlib.h>
#include <string.h>

static void *or_give_up(void *memory)
{
    if (memory == NULL)
        give_up(EXIT_HARNESS_BROKE, "out of memory");
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return or_give_up(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
    return or_give_up(reallocarray(array, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *string)
{
    return string ? or_give_up(strdup(string)) : NULL;
}

char *xstrndup(const char *string, size_t length)
{
    return or_give_up(strndup(string, length));
}

/* The capacity is implied: the count, rounded up to a power of two. */
void *array_grown(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        array = xreallocarray(array, count ? 2 * count : 1, size);
    memset((char *)array + count * size, 0, size);
    return array;
}

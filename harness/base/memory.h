/* Allocation for the command's own needs. It never returns NULL: it exits with status 99. */
#ifndef HARNESS_BASE_MEMORY_H
#define HARNESS_BASE_MEMORY_H

#include <stdlib.h>

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *array, size_t count, size_t size);

/* NULL is copied as NULL. */
char *xstrdup(const char *string);
char *xstrndup(const char *string, size_t length);

/* Makes room for element number `count` in an array that only ever grew through here. */
void *array_grown(void *array, size_t count, size_t size);

/* Appends a zeroed element, and gives its address: *APPEND(items, count) = item. */
#define APPEND(array, count) \
    ((array) = array_grown((array), (count), sizeof(__typeof__((array)[0]))), &(array)[(count)++])

/* AUTO_FREE char *name = ...; frees it at the end of its scope. A longjmp would skip that. */
#define AUTO_FREE __attribute__((cleanup(free_pointer_at)))

static inline void free_pointer_at(const void *variable)
{
    free(*(void *const *)variable);
}

#endif

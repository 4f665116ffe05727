/* How a string begins. These do not allocate, so the shim can use them too. */
#ifndef HARNESS_SHARED_PREFIX_H
#define HARNESS_SHARED_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* The list ends with NULL. */
static inline bool starts_with_any(const char *string, const char *const prefixes[])
{
    while (*prefixes != NULL && !starts_with(string, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

#endif

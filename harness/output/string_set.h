/* Numbers distinct strings from 0, in constant time each. A zeroed struct is empty. */
#ifndef HARNESS_OUTPUT_STRING_SET_H
#define HARNESS_OUTPUT_STRING_SET_H

#include "harness/base/text.h"

struct names {
    struct strings list; /* By number. */
    struct json_t *numbers;
};

/* A string that is new gets the next number: list.count, as it was before the call. */
size_t names_add(struct names *names, const char *name);

/* The same, but returns whether the string was new. */
bool names_add_new(struct names *names, const char *name);

bool names_find(const struct names *names, const char *name, size_t *number);
bool names_contain(const struct names *names, const char *name);
void names_free(struct names *names);

/* As AUTO_FREE. */
#define AUTO_NAMES __attribute__((cleanup(names_free)))

#endif

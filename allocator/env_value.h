/* The grammar of OMP_ALLOCATOR. Pure: it reads no environment, allocates and prints nothing. */
#ifndef ALLOCATOR_ENV_VALUE_H
#define ALLOCATOR_ENV_VALUE_H

#include "allocator/abi.h"

#include <stddef.h>

enum { ENV_VALUE_TRAITS_MAX = 15 }; /* Every key once. */

struct env_value {
    allocator_handle predefined; /* NULL_ALLOCATOR when the value describes a new allocator. */
    space_handle space;
    size_t trait_count;
    struct alloctrait traits[ENV_VALUE_TRAITS_MAX];
};

/*
 * Returns NULL, or a constant string that says what is wrong. Letter case, and blanks around
 * any word, do not matter. Whether a value suits its trait is for traits_read to say.
 */
const char *env_value_parse(const char *text, struct env_value *value);

#endif

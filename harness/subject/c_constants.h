/*
 * The integer constants that C text defines, read without a compiler: enumerators, initialised
 * variables and macros. Conditionals are not evaluated, so every branch is read.
 */
#ifndef HARNESS_SUBJECT_C_CONSTANTS_H
#define HARNESS_SUBJECT_C_CONSTANTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { C_CONSTANTS_MAX = 4096, C_NESTING_MAX = 32 };

struct c_constant {
    const char *name; /* Points into the text; not terminated. */
    size_t length;
    uintptr_t value;
    bool conflicting; /* Defined again, with another value. */
};

struct c_constants {
    struct c_constant *items; /* The caller frees it. */
    size_t count;
};

/* Blanks out the text's comments. Fails only past C_CONSTANTS_MAX. */
bool c_constants_read(char *text, struct c_constants *constants);

/* Ignores letter case, since some headers spell the standard's names in capitals. */
const struct c_constant *c_constants_find(const struct c_constants *constants, const char *name);

#endif

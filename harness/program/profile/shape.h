/* Describes a struct once, so that it can be written as JSON, read back and freed. */
#ifndef HARNESS_PROGRAM_PROFILE_SHAPE_H
#define HARNESS_PROGRAM_PROFILE_SHAPE_H

#include "harness/base/text.h"

#include <jansson.h>

enum member_type {
    MEMBER_TEXT,    /* char *; left out if NULL */
    MEMBER_TEXTS,   /* struct strings */
    MEMBER_COUNT,   /* uint64_t; UINT64_MAX is null */
    MEMBER_SEED,    /* uint64_t; a string if it is too large for a JSON integer */
    MEMBER_REAL,    /* double */
    MEMBER_FLAG,    /* bool */
    MEMBER_OBJECT,  /* A pointer to a struct; null if NULL. */
    MEMBER_OBJECTS, /* An array that grows by APPEND, with its size_t count. */
};

struct member {
    const char *key; /* NULL ends a table. */
    enum member_type type;
    size_t offset;
    const struct shape *shape;
    size_t count_offset;
};

struct shape {
    size_t size;
    const struct member *members;
};

json_t *shape_write(const struct shape *shape, const void *object);

/* Into a zeroed struct, which is to be freed even on failure. Missing keys stay zero. */
bool shape_read(const struct shape *shape, void *object, const json_t *json, char **error);

/* Frees what the struct owns. */
void shape_free(const struct shape *shape, void *object);

#endif

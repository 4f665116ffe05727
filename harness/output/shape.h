/* Describes a struct once, so that it can be written as JSON, read back and freed. */
#ifndef HARNESS_OUTPUT_SHAPE_H
#define HARNESS_OUTPUT_SHAPE_H

#include "harness/output/json.h"

#include <stdint.h>

enum member_type {
    MEMBER_TEXT,    /* char *; left out if NULL */
    MEMBER_TEXTS,   /* struct strings */
    MEMBER_WORD,    /* An enum, as one of `words`. An unknown word is read as the first. */
    MEMBER_COUNT,   /* uint64_t or size_t; UINT64_MAX is null */
    MEMBER_SEED,    /* uint64_t; a string above `largest_number` */
    MEMBER_REAL,    /* double */
    MEMBER_FLAG,    /* bool */
    MEMBER_PART,    /* A struct within the struct. */
    MEMBER_OBJECT,  /* A pointer to a struct; null if NULL. */
    MEMBER_OBJECTS, /* An array that grows by APPEND, with its size_t count. */
};

enum member_writing {
    WRITTEN_IN_TURN,
    WRITTEN_FIRST,   /* Before the others, and even if it is NULL: scripts count on it. */
    WRITTEN_IF_SET,  /* A word, a part or texts, left out while zero or empty. */
    WRITTEN_BY_HAND, /* The caller adds it, since it depends on more than the struct. */
};

struct shape_member {
    const char *key; /* NULL ends a table. */
    enum member_type type;
    enum member_writing writing;
    bool is_required; /* JSON without it is refused. */
    size_t offset;
    const char *const *words; /* NULL ends them. */
    uint64_t largest_number;
    const struct json_shape *shape;
    size_t count_offset;
};

struct json_shape {
    const char *name; /* For messages. */
    size_t size;
    const struct shape_member *members;
    bool empty_is_absent; /* "" and null are read as if the key were missing. */

    /* Called after reading, unless they are NULL. */
    void (*complete)(void *object, const json_t *json);
    bool (*check)(const void *object, char **error);
};

/* The start of a shape_member's initialiser, for a member whose key is its name. */
#define MEMBER_OF(owner, name, kind) \
    .key = #name, .type = MEMBER_##kind, .offset = offsetof(struct owner, name)

json_t *shape_write(const struct json_shape *shape, const void *object);

/* The string of a text or a word. NULL for other members, and for one that is not set. */
const char *shape_string(const struct shape_member *member, const void *object);

/* A list of texts, one on each line; NULL if it is empty or no such list. The caller frees it. */
char *shape_lines(const struct shape_member *member, const void *object);

/*
 * Into a zeroed struct, which is to be freed even on failure. Missing keys stay zero, and unknown
 * ones are passed over, so that a format can gain some.
 */
bool shape_read(const struct json_shape *shape, void *object, const json_t *json, char **error);

/* Frees what the struct owns, and zeroes it. */
void shape_free(const struct json_shape *shape, void *object);

#endif

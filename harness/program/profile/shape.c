#include "harness/program/profile/shape.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/report/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): shapes nest a few deep, and never in a circle. */

static json_t *write_member(const struct member *member, const char *object)
{
    const void *field = object + member->offset;

    switch (member->type) {
    case MEMBER_TEXT:
        return *(char *const *)field == NULL ? NULL : json_printable(*(char *const *)field);
    case MEMBER_TEXTS:
        return json_of_strings(field);
    case MEMBER_COUNT: {
        uint64_t count = *(const uint64_t *)field;
        return count == UINT64_MAX
                   ? json_null()
                   : json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count);
    }
    case MEMBER_SEED: {
        uint64_t seed = *(const uint64_t *)field;
        return seed > INT64_MAX ? json_sprintf("%" PRIu64, seed) : json_integer((json_int_t)seed);
    }
    case MEMBER_REAL:
        return json_real(*(const double *)field);
    case MEMBER_FLAG:
        return json_boolean(*(const bool *)field);
    case MEMBER_OBJECT:
        return *(void *const *)field == NULL ? json_null()
                                             : shape_write(member->shape, *(void *const *)field);
    case MEMBER_OBJECTS:
        break;
    }

    json_t *array = json_array();
    for (size_t i = 0; i < *(const size_t *)(object + member->count_offset); i++)
        json_array_append_new(
            array, shape_write(member->shape, *(char *const *)field + i * member->shape->size));
    return array;
}

json_t *shape_write(const struct shape *shape, const void *object)
{
    json_t *json = json_object();

    for (const struct member *member = shape->members; member->key != NULL; member++) {
        json_t *value = write_member(member, object);

        if (value != NULL)
            json_object_set_new(json, member->key, value);
    }
    return json;
}

static bool has_type(const json_t *value, enum member_type type)
{
    switch (type) {
    case MEMBER_TEXT:
        return json_is_string(value);
    case MEMBER_TEXTS:
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (!json_is_string(json_array_get(value, i)))
                return false;
        }
        return json_is_array(value);
    case MEMBER_COUNT:
        return json_is_null(value) || (json_is_integer(value) && json_integer_value(value) >= 0);
    case MEMBER_SEED:
        return json_is_string(value) || has_type(value, MEMBER_COUNT);
    case MEMBER_REAL:
        return json_is_number(value) && json_number_value(value) >= 0;
    case MEMBER_FLAG:
        return json_is_boolean(value);
    case MEMBER_OBJECT:
        return json_is_null(value) || json_is_object(value);
    case MEMBER_OBJECTS:
        return json_is_array(value);
    }
    return false;
}

static bool read_objects(const struct member *member, char *object, const json_t *array,
                         char **error)
{
    char **items = (char **)(object + member->offset);
    size_t *count = (size_t *)(object + member->count_offset);
    size_t size = member->shape->size;

    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_object(json_array_get(array, i)))
            return refuse(error, "\"%s\" has an entry that is not an object", member->key);
        *items = array_grown(*items, *count, size);
        if (!shape_read(member->shape, *items + (*count)++ * size, json_array_get(array, i), error))
            return false;
    }
    return true;
}

static bool read_member(const struct member *member, char *object, const json_t *value,
                        char **error)
{
    void *field = object + member->offset;

    if (!has_type(value, member->type))
        return refuse(error, "\"%s\" has the wrong kind of value", member->key);

    switch (member->type) {
    case MEMBER_TEXT:
        *(char **)field = xstrdup(json_string_value(value));
        break;
    case MEMBER_TEXTS:
        for (size_t i = 0; i < json_array_size(value); i++)
            strings_add(field, json_string_value(json_array_get(value, i)));
        break;
    case MEMBER_SEED:
    case MEMBER_COUNT:
        if (json_is_string(value))
            return parse_count(json_string_value(value), field) ||
                   refuse(error, "\"%s\" is not a whole number", member->key);
        *(uint64_t *)field = json_is_null(value) ? UINT64_MAX : (uint64_t)json_integer_value(value);
        break;
    case MEMBER_REAL:
        *(double *)field = json_number_value(value);
        break;
    case MEMBER_FLAG:
        *(bool *)field = json_is_true(value);
        break;
    case MEMBER_OBJECT:
        if (json_is_null(value))
            break;
        *(void **)field = xcalloc(1, member->shape->size);
        return shape_read(member->shape, *(void **)field, value, error);
    case MEMBER_OBJECTS:
        return read_objects(member, object, value, error);
    }
    return true;
}

bool shape_read(const struct shape *shape, void *object, const json_t *json, char **error)
{
    for (const struct member *member = shape->members; member->key != NULL; member++) {
        const json_t *value = json_object_get(json, member->key);

        if (value != NULL && !read_member(member, object, value, error))
            return false;
    }
    return true;
}

static void free_member(const struct member *member, char *object)
{
    char **pointer = (char **)(object + member->offset);

    switch (member->type) {
    case MEMBER_TEXTS:
        strings_free((struct strings *)pointer);
        return;
    case MEMBER_COUNT:
    case MEMBER_SEED:
    case MEMBER_REAL:
    case MEMBER_FLAG:
        return;
    case MEMBER_TEXT:
        break;
    case MEMBER_OBJECT:
        if (*pointer != NULL)
            shape_free(member->shape, *pointer);
        break;
    case MEMBER_OBJECTS:
        for (size_t i = 0; i < *(size_t *)(object + member->count_offset); i++)
            shape_free(member->shape, *pointer + i * member->shape->size);
        break;
    }
    free(*pointer);
}

void shape_free(const struct shape *shape, void *object)
{
    for (const struct member *member = shape->members; member->key != NULL; member++)
        free_member(member, object);
    memset(object, 0, shape->size);
}

/* NOLINTEND(misc-no-recursion) */

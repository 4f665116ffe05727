#include "harness/output/shape.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "MEMBER_COUNT serves both");

/* NOLINTBEGIN(misc-no-recursion): shapes nest a few deep, and never in a circle. */

static bool is_left_out(const struct shape_member *member, const char *object)
{
    const size_t size = member->type == MEMBER_PART ? member->shape->size : sizeof(unsigned);

    if (member->writing != WRITTEN_IF_SET)
        return member->writing == WRITTEN_BY_HAND;
    if (member->type == MEMBER_TEXTS)
        return ((const struct strings *)(const void *)(object + member->offset))->count == 0;
    for (size_t i = 0; i < size; i++)
        if (object[member->offset + i] != 0)
            return false;
    return true;
}

char *shape_lines(const struct shape_member *member, const void *object)
{
    const void *field = (const char *)object + member->offset;

    return member->type == MEMBER_TEXTS ? strings_join(field, "\n") : NULL;
}

const char *shape_string(const struct shape_member *member, const void *object)
{
    const void *field = (const char *)object + member->offset;

    if (member->type == MEMBER_WORD && !is_left_out(member, object))
        return member->words[*(const unsigned *)field];
    return member->type == MEMBER_TEXT ? *(char *const *)field : NULL;
}

static json_t *write_number(const struct shape_member *member, uint64_t number)
{
    if (member->type == MEMBER_SEED && number > member->largest_number)
        return json_sprintf("%" PRIu64, number);
    if (number == UINT64_MAX)
        return json_null();
    return json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number);
}

/* NULL to leave it out. */
static json_t *write_member(const struct shape_member *member, const char *object)
{
    const void *field = object + member->offset;
    const char *string = shape_string(member, object);

    switch (member->type) {
    case MEMBER_TEXT:
    case MEMBER_WORD:
        if (string == NULL)
            return member->writing == WRITTEN_FIRST ? json_string("") : NULL;
        return json_printable(string);
    case MEMBER_TEXTS:
        return json_of_strings(field);
    case MEMBER_COUNT:
    case MEMBER_SEED:
        return write_number(member, *(const uint64_t *)field);
    case MEMBER_REAL:
        return json_real(*(const double *)field);
    case MEMBER_FLAG:
        return json_boolean(*(const bool *)field);
    case MEMBER_PART:
        return shape_write(member->shape, field);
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

static void write_members(json_t *json, const struct json_shape *shape, const void *object,
                          bool first)
{
    for (const struct shape_member *member = shape->members; member->key != NULL; member++) {
        if ((member->writing == WRITTEN_FIRST) != first || is_left_out(member, object))
            continue;

        json_t *value = write_member(member, object);
        if (value != NULL && json_object_set_new(json, member->key, value) != 0)
            give_up(EXIT_HARNESS_BROKE, "out of memory");
    }
}

json_t *shape_write(const struct json_shape *shape, const void *object)
{
    json_t *json = json_object();

    write_members(json, shape, object, true);
    write_members(json, shape, object, false);
    return json;
}

static bool read_texts(struct strings *texts, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_string(json_array_get(array, i)))
            return false;
        strings_add(texts, json_string_value(json_array_get(array, i)));
    }
    return json_is_array(array);
}

static bool read_word(const struct shape_member *member, unsigned *field, const json_t *value,
                      char **error)
{
    AUTO_TEXT struct text known = { 0 };

    for (unsigned i = 0; member->words[i] != NULL; i++) {
        if (json_is_string(value) && strcmp(member->words[i], json_string_value(value)) == 0) {
            *field = i;
            return true;
        }
    }
    for (size_t i = 0; member->words[i] != NULL; i++)
        text_printf(&known, "%s%s", i > 0 ? ", " : "", member->words[i]);
    return !member->is_required ||
           refuse(error, "\"%s\" has to be one of %s", member->key, known.bytes);
}

static bool read_number(const struct shape_member *member, uint64_t *number, const json_t *value)
{
    if (member->type == MEMBER_SEED && json_is_string(value))
        return parse_count(json_string_value(value), number);
    *number = json_is_null(value) ? UINT64_MAX : (uint64_t)json_integer_value(value);
    return json_is_null(value) || (json_is_integer(value) && json_integer_value(value) >= 0);
}

static bool read_objects(const struct shape_member *member, char *object, const json_t *array,
                         char **error)
{
    const struct json_shape *shape = member->shape;
    char **items = (char **)(object + member->offset);
    size_t *count = (size_t *)(object + member->count_offset);
    AUTO_FREE char *cause = NULL;

    for (size_t i = 0; i < json_array_size(array); i++) {
        *items = array_grown(*items, *count, shape->size);
        if (!shape_read(shape, *items + (*count)++ * shape->size, json_array_get(array, i), &cause))
            return refuse(error, "%s %zu: %s", shape->name, i + 1, cause);
    }
    return true;
}

static bool refuse_type(const struct shape_member *member, const char *wanted, char **error)
{
    return refuse(error, "\"%s\" is not %s", member->key, wanted);
}

static bool read_member(const struct shape_member *member, char *object, const json_t *value,
                        char **error)
{
    void *field = object + member->offset;

    switch (member->type) {
    case MEMBER_TEXT:
        *(char **)field = xstrdup(json_string_value(value));
        return json_is_string(value) || refuse_type(member, "a string", error);
    case MEMBER_TEXTS:
        return read_texts(field, value) || refuse_type(member, "a list of strings", error);
    case MEMBER_WORD:
        return read_word(member, field, value, error);
    case MEMBER_COUNT:
    case MEMBER_SEED:
        return read_number(member, field, value) || refuse_type(member, "a whole number", error);
    case MEMBER_REAL:
        *(double *)field = json_number_value(value);
        return (json_is_number(value) && json_number_value(value) >= 0) ||
               refuse_type(member, "a number from 0 up", error);
    case MEMBER_FLAG:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) || refuse_type(member, "true or false", error);
    case MEMBER_OBJECTS:
        return json_is_array(value) ? read_objects(member, object, value, error)
                                    : refuse_type(member, "a list", error);
    case MEMBER_OBJECT:
        if (json_is_null(value))
            return true;
        field = *(void **)field = xcalloc(1, member->shape->size);
        break;
    case MEMBER_PART:
        break;
    }
    return json_is_object(value) ? shape_read(member->shape, field, value, error)
                                 : refuse_type(member, "an object", error);
}

static bool is_empty(const json_t *value)
{
    return json_is_null(value) || (json_is_string(value) && json_string_length(value) == 0);
}

bool shape_read(const struct json_shape *shape, void *object, const json_t *json, char **error)
{
    if (!json_is_object(json))
        return refuse(error, "not an object");
    for (const struct shape_member *member = shape->members; member->key != NULL; member++) {
        const json_t *value = json_object_get(json, member->key);
        const bool is_absent = value == NULL || (shape->empty_is_absent && is_empty(value));

        if (is_absent && member->is_required)
            return refuse(error, "\"%s\" is missing", member->key);
        if (!is_absent && !read_member(member, object, value, error))
            return false;
    }
    if (shape->complete != NULL)
        shape->complete(object, json);
    return shape->check == NULL || shape->check(object, error);
}

static void free_member(const struct shape_member *member, char *object)
{
    void *field = object + member->offset;

    switch (member->type) {
    case MEMBER_TEXTS:
        strings_free(field);
        return;
    case MEMBER_PART:
        shape_free(member->shape, field);
        return;
    case MEMBER_WORD:
    case MEMBER_COUNT:
    case MEMBER_SEED:
    case MEMBER_REAL:
    case MEMBER_FLAG:
        return;
    case MEMBER_TEXT:
        break;
    case MEMBER_OBJECT:
        if (*(void **)field != NULL)
            shape_free(member->shape, *(void **)field);
        break;
    case MEMBER_OBJECTS:
        for (size_t i = 0; i < *(size_t *)(object + member->count_offset); i++)
            shape_free(member->shape, *(char **)field + i * member->shape->size);
        break;
    }
    free(*(void **)field);
}

void shape_free(const struct json_shape *shape, void *object)
{
    for (const struct shape_member *member = shape->members; member->key != NULL; member++)
        free_member(member, object);
    memset(object, 0, shape->size);
}

/* NOLINTEND(misc-no-recursion) */

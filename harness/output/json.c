#include "harness/output/json.h"

#include "harness/base/escape.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"

#define FILE_BYTES_MAX (256 * MIB)

json_t *json_printable(const char *string)
{
    AUTO_FREE char *clean = printable(string);

    return json_string_nocheck(clean);
}

json_t *json_of_strings(const struct strings *strings)
{
    json_t *array = json_array();

    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, json_printable(strings->items[i]));
    return array;
}

void json_put_string(json_t *object, const char *key, const char *value)
{
    if (value != NULL && json_object_set_new(object, key, json_printable(value)) != 0)
        give_up(EXIT_HARNESS_BROKE, "out of memory");
}

static int add_piece(const char *bytes, size_t length, void *out)
{
    text_add_bytes(out, bytes, length);
    return 0;
}

void text_add_json(struct text *out, json_t *value, size_t flags)
{
    if (json_dump_callback(value, add_piece, out, flags | JSON_ENCODE_ANY) != 0)
        give_up(EXIT_HARNESS_BROKE, "out of memory");
    json_decref(value);
}

json_t *json_from_text(const char *path, const char *text, char **error)
{
    json_error_t problem;
    json_t *json = json_loads(text, 0, &problem);

    if (*text == '\0')
        refuse(error, "%s is empty", path);
    else if (json == NULL)
        refuse(error, "%s:%d:%d: not valid JSON: %s", path, problem.line, problem.column,
               problem.text);
    return json;
}

json_t *json_from_file(const char *path, char **error)
{
    AUTO_TEXT struct text content = { 0 };

    return file_read_text(path, FILE_BYTES_MAX, &content, error)
               ? json_from_text(path, text_string(&content), error)
               : NULL;
}

/* JSON whose strings may hold any bytes. */
#ifndef HARNESS_OUTPUT_JSON_H
#define HARNESS_OUTPUT_JSON_H

#include "harness/base/text.h"

#include <jansson.h>

json_t *json_printable(const char *string);
json_t *json_of_strings(const struct strings *strings);

/* Leaves the key out if the value is NULL. */
void json_put_string(json_t *object, const char *key, const char *value);

/* Consumes the value. The flags are jansson's. */
void text_add_json(struct text *out, json_t *value, size_t flags);

/* Each gives NULL and an error that names the path, if it is not JSON or is too large. */
json_t *json_from_text(const char *path, const char *text, char **error);
json_t *json_from_file(const char *path, char **error);

#endif

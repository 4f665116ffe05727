/* Building JSON from strings that may hold any bytes. */
#ifndef HARNESS_REPORT_JSON_H
#define HARNESS_REPORT_JSON_H

#include "harness/report/results.h"

#include <jansson.h>

enum { RESULTS_FORMAT = 1 };

json_t *json_printable(const char *string);
json_t *json_of_strings(const struct strings *strings);

/* Leaves the key out if the value is NULL. */
void json_put_string(json_t *object, const char *key, const char *value);

/* Adds since, section, statement and reasoning. */
void json_put_rule(json_t *object, const struct rule *rule);

/* Consumes the value. The flags are jansson's. */
void text_add_json(struct text *out, json_t *value, size_t flags);

#endif

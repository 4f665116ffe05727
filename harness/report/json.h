/* The JSON of results. docs/formats.md describes it. */
#ifndef HARNESS_REPORT_JSON_H
#define HARNESS_REPORT_JSON_H

#include "harness/output/shape.h"
#include "harness/report/results.h"

enum { RESULTS_FORMAT = 1 };

extern const struct json_shape result_shape;
extern const struct json_shape subject_shape;
extern const struct json_shape results_shape;

/* Adds since, section, statement and reasoning. */
void json_put_rule(json_t *object, const struct rule *rule);

#endif

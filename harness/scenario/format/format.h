/* Scenarios as text. docs/scenarios.md describes the format. */
#ifndef HARNESS_SCENARIO_FORMAT_FORMAT_H
#define HARNESS_SCENARIO_FORMAT_FORMAT_H

#include "harness/scenario/scenario.h"

enum { SCENARIO_FORMAT_VERSION = 1, SCENARIO_BYTES_MAX = 1 << 20 };

/*
 * Both refuse a program that is not conforming. The error, which the caller frees, starts with
 * `origin` or the path, and the line.
 */
bool scenario_parse(const char *text, const char *origin, struct scenario *scenario, char **error);
bool scenario_read(const char *path, struct scenario *scenario, char **error);

/* `remark`, unless NULL, becomes a comment on the first line. */
void scenario_print(struct text *text, const struct scenario *scenario, const char *remark);

/* Without indentation or line end. */
void step_print(struct text *text, const struct scenario *scenario,
                const struct scenario_step *step);

/* Numbers the steps as the lines that scenario_print gives them. */
void scenario_renumber(struct scenario *scenario);

#endif

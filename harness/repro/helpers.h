/* The ready-made parts of a generated program, from embedded/helpers.c. */
#ifndef HARNESS_REPRO_HELPERS_H
#define HARNESS_REPRO_HELPERS_H

#include "harness/base/text.h"

/* Adds the part of that name, and an empty line. */
void c_add_part(struct text *text, const char *name);

#endif

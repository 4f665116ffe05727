/* Faults on the command line and in files. fault_syntax.h gives the forms. */
#ifndef HARNESS_LAUNCH_FAULT_TEXT_H
#define HARNESS_LAUNCH_FAULT_TEXT_H

#include "harness/base/text.h"
#include "harness/shared/control.h"

/* Reads POINT[:WHEN]. `seed` is for a chance that names none. */
bool fault_parse(const char *text, uint64_t seed, struct fault *fault, char **error);

/* The inverse, with the seed of a chance spelt out. The caller frees it. */
char *fault_format(const struct fault *fault);

/* Every point, and the pattern "memory". */
struct strings fault_point_names(void);

#endif

/* An environment for a child process: strings of the form NAME=value. */
#ifndef HARNESS_BASE_ENVIRONMENT_H
#define HARNESS_BASE_ENVIRONMENT_H

#include "harness/base/text.h"

/* A copy of our own. */
struct strings environment_copy(void);

const char *environment_get(const struct strings *environment, const char *name);
void environment_set(struct strings *environment, const char *name, const char *value);

/* Puts `entry` first in a colon-separated list such as LD_PRELOAD. */
void environment_prepend(struct strings *environment, const char *name, const char *entry);

/* Removes every variable whose name matches the glob. */
void environment_remove(struct strings *environment, const char *glob);

#endif

/* A subject that was built with a sanitizer. */
#ifndef HARNESS_SUBJECT_SANITIZER_H
#define HARNESS_SUBJECT_SANITIZER_H

#include "harness/subject/subject.h"

/* The sanitizer's library, which has to be preloaded; or NULL if none is found. Free it. */
char *sanitizer_find_library(const struct subject *subject);

/* Preloads that library, and makes the first report end the process. What --env set wins. */
void sanitizer_add_to_environment(struct strings *environment, const struct subject *subject);

#endif

/* Compilers, as a way to name a runtime and as the other half of a pair. */
#ifndef HARNESS_SUBJECT_COMPILER_H
#define HARNESS_SUBJECT_COMPILER_H

#include <stdbool.h>

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN };

/* ".c" */
const char *language_ending(enum language language);

/* Goes by the name, since an unknown program must not be run to find out. */
bool compiler_recognised(const char *name);
enum language compiler_language(const char *name);

/* The OpenMP runtime that it links, for the caller to free; or NULL and a message. */
char *compiler_runtime(const char *name, char **error);

#endif

/* Compilers, as a way to name a runtime and as the other half of a pair. */
#ifndef HARNESS_SUBJECT_COMPILER_H
#define HARNESS_SUBJECT_COMPILER_H

#include "harness/base/text.h"

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN };

/* ".c" */
const char *language_ending(enum language language);

/* Goes by the name, since an unknown program must not be run to find out. */
bool compiler_recognised(const char *name);

/* Whether it is some vendor's flag for turning OpenMP on. */
bool compiler_flag_is_openmp(const char *flag);

struct compiler {
    struct strings words; /* The user's command, with the flag for OpenMP if that had none. */
    char *name;           /* Without folder or flags. */
    enum language language;
    char *runtime; /* The path of the one that it links. */
};

/* Takes a command with flags, and has it link an OpenMP program. */
bool compiler_find(const char *command, struct compiler *compiler, char **error);
void compiler_free(struct compiler *compiler);

/* The OpenMP runtime that it links, for the caller to free; or NULL and a message. */
char *compiler_runtime(const char *name, char **error);

#endif

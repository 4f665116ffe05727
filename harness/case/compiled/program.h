/* One source of suites/compiled, and what one compiler made of it. */
#ifndef HARNESS_CASE_COMPILED_PROGRAM_H
#define HARNESS_CASE_COMPILED_PROGRAM_H

#include "harness/base/text.h"
#include "harness/rules/rules.h"

struct compiled_program {
    const struct rule *rule;
    char *source;         /* Its path. */
    const char *compiler; /* NULL if none was given. */
    char *runtime;        /* The one that the compiler links by itself. */
    char *stem;           /* The path, less its ending, of the files built from it. */

    /* After program_build: a library, or the reason why there is none. */
    char *code;
    char *library;
    char *obstacle;
    struct strings imports;
};

/*
 * Builds it, once, as a shared library that is linked to no runtime. One build then serves every
 * subject, and no call can end up in the compiler's own runtime unnoticed.
 */
void program_build(struct compiled_program *program);

void program_free(struct compiled_program *program);

#endif

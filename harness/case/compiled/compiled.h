/*
 * The cases that bind a compiler and a runtime together: the programs of suites/compiled/RULE/.
 *
 * Each is a plain OpenMP program that exits with 0 if the rule held, 1 if not and 77 if it cannot
 * tell, after printing lines that start with "expected: ", "observed: " or "skip: ".
 */
#ifndef HARNESS_CASE_COMPILED_COMPILED_H
#define HARNESS_CASE_COMPILED_COMPILED_H

#include "harness/case/suite.h"

struct program;

/* Every program for every compiler. With no compiler, one stand-in per rule, which is skipped. */
struct compiled_suite {
    struct program *programs;
    size_t count;
    char *scratch;
};

/* Exits if a compiler is missing or has no OpenMP. Programs are built when first needed. */
struct compiled_suite compiled_open(const struct strings *compilers);
void compiled_close(struct compiled_suite *suite);

struct compiled_case {
    char *name;
    const struct rule *rule;
    struct program *program;
    enum setting setting;
};

/* As suite_plan. The caller frees the names and the array. */
size_t compiled_plan(const struct compiled_suite *suite, const struct subject *subject,
                     struct compiled_case **cases);

/* The compiler that the case is built with, or NULL. */
const char *compiled_compiler(const struct compiled_case *planned);

/* As suite_submit. */
void compiled_submit(struct runner *runner, const struct subject *subject,
                     const struct compiled_case *planned, case_judged *judged, void *context);

#endif

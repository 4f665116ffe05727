/*
 * The cases that bind a compiler and a runtime together: the programs of suites/compiled/RULE/,
 * and the forms of the allocate clause, which are made from a table.
 *
 * Each is a plain OpenMP program that exits with 0 if the rule held, 1 if not and 77 if it cannot
 * tell, after printing lines that start with "expected: ", "observed: ", "skip: " or "note: ".
 * A form says "about: values" if it was not the place of a copy that was wrong.
 */
#ifndef HARNESS_CASE_COMPILED_COMPILED_H
#define HARNESS_CASE_COMPILED_COMPILED_H

#include "harness/case/suite.h"

/* Every program for every compiler. With no compiler, one for each rule, which is skipped. */
struct compiled_suite;

/* Exits if a compiler is missing or has no OpenMP. Programs are built when first needed. */
struct compiled_suite *compiled_open(const struct strings *compilers);
void compiled_close(struct compiled_suite *suite);

/* The cases of suite_plan, and then the compiled ones. The plan points into the suite. */
struct case_plan plan_all_cases(const struct compiled_suite *suite, const struct subject *subject);

/* Says that a case of any kind is going to run, so that all such forms are built together. */
void compiled_announce(const struct planned_case *planned);

case_submitter compiled_submit;

#endif

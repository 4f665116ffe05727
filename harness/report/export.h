/* --export: one test for each cause, in the form that LLVM's and GCC's suites take. */
#ifndef HARNESS_REPORT_EXPORT_H
#define HARNESS_REPORT_EXPORT_H

#include "harness/report/results.h"

/* A program that shows the failure with nothing of ompact, for the caller to free; or NULL. */
typedef char *standalone_program(const struct result *result);

struct export_options {
    const char *folder; /* NULL if no tests are wanted. */
    standalone_program *program_of;
};

/* Says what it wrote, and which causes have no test. False if a write failed. */
bool export_tests(const struct export_options *options, const struct results *results);

#endif

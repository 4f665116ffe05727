/* Running the chosen cases on one subject. */
#ifndef HARNESS_JUDGE_CHECK_SUBJECT_H
#define HARNESS_JUDGE_CHECK_SUBJECT_H

#include "harness/case/compiled/compiled.h"
#include "harness/judge/judge.h"

struct check_run {
    const struct check_options *options;
    const struct compiled_suite *compiled;
    size_t chosen; /* Cases so far, over all subjects and shards. */
};

/* For a struct check_run. Adds the results in the order of the plan, however the jobs end. */
subject_judge check_subject;

#endif

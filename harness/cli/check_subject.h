/* Running the chosen cases on one subject. */
#ifndef HARNESS_CLI_CHECK_SUBJECT_H
#define HARNESS_CLI_CHECK_SUBJECT_H

#include "harness/cli/check_plan.h"
#include "harness/cli/judging.h"
#include "harness/cli/selection.h"

struct check_run {
    const struct judging *judging;
    const struct selection *selection;
    struct suite_options options;
    unsigned repeat;
    struct runner *runner;
    struct results *results;
    size_t chosen; /* Cases so far, over all subjects and shards. */
};

/* Adds the results in the order of the plan, however the jobs end. */
void check_subject(struct check_run *run, const struct plan *plan, struct subject_results *entry);

#endif

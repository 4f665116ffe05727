/* All the cases of `ompact check` for one subject, compiled or not, as one list. */
#ifndef HARNESS_CLI_CHECK_PLAN_H
#define HARNESS_CLI_CHECK_PLAN_H

#include "harness/case/compiled/compiled.h"

struct plan {
    const struct subject *subject; /* NULL for all the cases that there are. */
    struct planned_case *direct;
    size_t direct_count;
    struct compiled_case *compiled;
    size_t count; /* Of both kinds. */
};

struct plan plan_make(const struct subject *subject, const struct compiled_suite *compiled);
void check_plan_free(struct plan *plan);

const char *plan_name(const struct plan *plan, size_t index);
const struct rule *plan_rule(const struct plan *plan, size_t index);

bool plan_in_sample(const struct plan *plan, size_t index);

/* NULL unless the case is built by one. */
const char *plan_compiler(const struct plan *plan, size_t index);

void plan_submit(const struct plan *plan, size_t index, struct runner *runner,
                 const struct suite_options *options, case_judged *judged, void *context);

#endif

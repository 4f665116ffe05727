#include "harness/cli/check_plan.h"

#include <stdlib.h>

struct plan plan_make(const struct subject *subject, const struct compiled_suite *compiled)
{
    struct plan plan = { .subject = subject };

    plan.direct_count = suite_plan(subject, &plan.direct);
    plan.count = plan.direct_count + compiled_plan(compiled, subject, &plan.compiled);
    return plan;
}

void check_plan_free(struct plan *plan)
{
    suite_free_plan(plan->direct, plan->direct_count);
    for (size_t i = 0; i < plan->count - plan->direct_count; i++)
        free(plan->compiled[i].name);
    free(plan->compiled);
}

static const struct compiled_case *compiled_at(const struct plan *plan, size_t index)
{
    return &plan->compiled[index - plan->direct_count];
}

const char *plan_name(const struct plan *plan, size_t index)
{
    return index < plan->direct_count ? plan->direct[index].name : compiled_at(plan, index)->name;
}

const struct rule *plan_rule(const struct plan *plan, size_t index)
{
    return index < plan->direct_count ? plan->direct[index].rule : compiled_at(plan, index)->rule;
}

bool plan_in_sample(const struct plan *plan, size_t index)
{
    return index >= plan->direct_count || plan->direct[index].in_sample;
}

const char *plan_compiler(const struct plan *plan, size_t index)
{
    return index < plan->direct_count ? NULL : compiled_compiler(compiled_at(plan, index));
}

void plan_submit(const struct plan *plan, size_t index, struct runner *runner,
                 const struct suite_options *options, case_judged *judged, void *context)
{
    if (index < plan->direct_count)
        suite_submit(runner, plan->subject, &plan->direct[index], options, judged, context);
    else
        compiled_submit(runner, plan->subject, compiled_at(plan, index), judged, context);
}

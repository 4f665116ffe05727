#include "harness/runner/controls.h"

#include "harness/job/controls.h"
#include "harness/subject/profile.h"

struct control_target {
    struct runner *runner;
    enum setting setting;
    const struct subject *subject;
    uintptr_t default_value;
};

static void note_outcome(const struct job_end *end, void *held)
{
    if (end->how == JOB_BROKEN)
        give_up(EXIT_HARNESS_BROKE, "%s", end->output);
    *(bool *)held = end->how == JOB_RETURNED && ((const struct control_area *)end->area)->held;
}

static bool try(const struct control_target *target, enum control control)
{
    const struct control_area input = { .control = control,
                                        .default_value = target->default_value };
    bool held = false;

    runner_submit(target->runner, &(struct job){ .subject = target->subject,
                                                 .setting = target->setting,
                                                 .task = "control",
                                                 .input = &input,
                                                 .input_size = sizeof input,
                                                 .finished = note_outcome,
                                                 .context = &held });
    runner_drain(target->runner);
    return held;
}

/* A library with only the 5.0 routines may have been built with a header of either age. */
static void settle_default_value(struct control_target target, uintptr_t *value)
{
    target.default_value = *value;
    if (try(&target, DEFAULT_VALUE_WORKS))
        return;
    target.default_value = *value == VALUE_DEFAULT_IN_5_0 ? UINTPTR_MAX : VALUE_DEFAULT_IN_5_0;
    if (try(&target, DEFAULT_VALUE_WORKS))
        *value = target.default_value;
}

bool controls_answered(struct runner *runner, enum setting setting, const struct subject *subject)
{
    return try(&(struct control_target){ runner, setting, subject, 0 }, GETTER_RETURNS);
}

const char *controls_confirm(struct runner *runner, enum setting setting, struct subject *subject)
{
    const struct control_target target = { runner, setting, subject, 0 };

    if (try(&target, INITIAL_DEFAULT_IS_FOREIGN))
        return "its default allocator has an unknown number";
    if (!try(&target, DEFAULT_ALLOCATOR_SERVES) && !try(&target, THREAD_ALLOCATOR_SERVES))
        return "omp_alloc serves nothing under the usual numbers of the predefined allocators";
    if (!try(&target, PLAIN_CREATION_WORKS) && !try(&target, CREATION_WITH_TRAIT_WORKS))
        return "omp_init_allocator does not accept the usual number of the default space";
    if (!subject->has[ROUTINE_CALLOC])
        settle_default_value(target, &subject->profile.value[VALUE_DEFAULT]);
    return NULL;
}

#include "harness/runner/controls.h"

#include "harness/job/controls.h"
#include "harness/subject/profile.h"

struct candidate {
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

static bool try(const struct candidate *candidate, enum control control)
{
    const struct control_area input = { .control = control,
                                        .default_value = candidate->default_value };
    bool held = false;

    runner_submit(candidate->runner, &(struct job){ .subject = candidate->subject,
                                                    .setting = candidate->setting,
                                                    .task = "control",
                                                    .input = &input,
                                                    .input_size = sizeof input,
                                                    .finished = note_outcome,
                                                    .context = &held });
    runner_drain(candidate->runner);
    return held;
}

/* A library with only the 5.0 routines may have been built with a header of either age. */
static void settle_default_value(struct candidate candidate, uintptr_t *value)
{
    candidate.default_value = *value;
    if (try(&candidate, DEFAULT_VALUE_WORKS))
        return;
    candidate.default_value = *value == VALUE_DEFAULT_IN_5_0 ? UINTPTR_MAX : VALUE_DEFAULT_IN_5_0;
    if (try(&candidate, DEFAULT_VALUE_WORKS))
        *value = candidate.default_value;
}

bool controls_answered(struct runner *runner, enum setting setting, const struct subject *subject)
{
    return try(&(struct candidate){ runner, setting, subject, 0 }, GETTER_RETURNS);
}

const char *controls_confirm(struct runner *runner, enum setting setting, struct subject *subject)
{
    const struct candidate candidate = { runner, setting, subject, 0 };

    if (try(&candidate, INITIAL_DEFAULT_IS_FOREIGN))
        return "its default allocator has an unknown number";
    if (!try(&candidate, DEFAULT_ALLOCATOR_SERVES) && !try(&candidate, THREAD_ALLOCATOR_SERVES))
        return "omp_alloc serves nothing under the usual numbers of the predefined allocators";
    if (!try(&candidate, PLAIN_CREATION_WORKS) && !try(&candidate, CREATION_WITH_TRAIT_WORKS))
        return "omp_init_allocator does not accept the usual number of the default space";
    if (!subject->has[ROUTINE_CALLOC])
        settle_default_value(candidate, &subject->profile.value[VALUE_DEFAULT]);
    return NULL;
}

#include "harness/runner/controls.h"

#include "harness/base/number.h"
#include "harness/job/job.h"
#include "harness/subject/profile.h"

enum { SMALL = 64, POOL = 4096, SMALLEST_ADDRESS = 4096 };

enum control {
    GETTER_RETURNS,
    INITIAL_DEFAULT_IS_FOREIGN,
    DEFAULT_ALLOCATOR_SERVES,
    THREAD_ALLOCATOR_SERVES,
    PLAIN_CREATION_WORKS,
    CREATION_WITH_TRAIT_WORKS,
    OLD_DEFAULT_VALUE_WORKS,
    NEW_DEFAULT_VALUE_WORKS,
};

struct control_area {
    enum control control;
    bool held;
};

/* A small number that none of our predefined handles has is one of another numbering. */
static bool initial_default_is_foreign(const struct omp_api *api)
{
    const uintptr_t handle = api->omp_get_default_allocator();

    for (enum constant known = ALLOCATOR_NULL; known <= ALLOCATOR_THREAD; known++)
        if (handle == api->profile.value[known])
            return false;
    return handle < SMALLEST_ADDRESS || -handle < SMALLEST_ADDRESS;
}

static uintptr_t create(const struct omp_api *api, int count, uintptr_t fallback)
{
    const uintptr_t *value = api->profile.value;
    const struct raw_trait traits[] = { { (int)value[KEY_FALLBACK], fallback },
                                        { (int)value[KEY_POOL_SIZE], POOL } };

    return api->omp_init_allocator(value[SPACE_DEFAULT], count, traits);
}

static bool acts_as_default_fallback(const struct omp_api *api, uintptr_t fallback)
{
    const uintptr_t allocator = create(api, 2, fallback);

    return allocator != 0 && api->omp_alloc(16 * KIB, allocator) != NULL;
}

static bool holds(const struct omp_api *api, enum control control)
{
    const uintptr_t *value = api->profile.value;

    switch (control) {
    case GETTER_RETURNS:
        api->omp_get_default_allocator();
        return true;
    case INITIAL_DEFAULT_IS_FOREIGN:
        return initial_default_is_foreign(api);
    case DEFAULT_ALLOCATOR_SERVES:
        return api->omp_alloc(SMALL, value[ALLOCATOR_DEFAULT]) != NULL;
    case THREAD_ALLOCATOR_SERVES:
        return api->omp_alloc(SMALL, value[ALLOCATOR_THREAD]) != NULL;
    case PLAIN_CREATION_WORKS:
        return create(api, 0, 0) != 0;
    case CREATION_WITH_TRAIT_WORKS:
        return create(api, 1, value[VALUE_NULL_FB]) != 0;
    case OLD_DEFAULT_VALUE_WORKS:
        return acts_as_default_fallback(api, VALUE_DEFAULT_IN_5_0);
    case NEW_DEFAULT_VALUE_WORKS:
        return acts_as_default_fallback(api, UINTPTR_MAX);
    }
    return false;
}

JOB_TASK(control)
{
    struct control_area *area = job->area;

    if (job->api->omp_get_max_threads != NULL)
        job->api->omp_get_max_threads(); /* Starts the runtime up. */
    area->held = holds(job->api, area->control);
}

struct trial {
    struct runner *runner;
    enum setting setting;
    const struct subject *subject;
};

static void note_outcome(const struct job_end *end, void *held)
{
    if (end->how == JOB_BROKEN)
        give_up(EXIT_HARNESS_BROKE, "%s", end->output);
    *(bool *)held = end->how == JOB_RETURNED && ((const struct control_area *)end->area)->held;
}

static bool try(const struct trial *trial, enum control control)
{
    const struct control_area input = { .control = control };
    bool held = false;

    runner_submit(trial->runner, &(struct job){ .subject = trial->subject,
                                                .setting = trial->setting,
                                                .task = "control",
                                                .input = &input,
                                                .input_size = sizeof input,
                                                .finished = note_outcome,
                                                .context = &held });
    runner_drain(trial->runner);
    return held;
}

/* A library with only the 5.0 routines may have been built with a header of either age. */
static void settle_default_value(const struct trial *trial, uintptr_t *value)
{
    const bool inferred_old = *value == VALUE_DEFAULT_IN_5_0;

    if (!try(trial, inferred_old ? OLD_DEFAULT_VALUE_WORKS : NEW_DEFAULT_VALUE_WORKS) &&
        try(trial, inferred_old ? NEW_DEFAULT_VALUE_WORKS : OLD_DEFAULT_VALUE_WORKS))
        *value = inferred_old ? UINTPTR_MAX : VALUE_DEFAULT_IN_5_0;
}

bool controls_answered(struct runner *runner, enum setting setting, const struct subject *subject)
{
    return try(&(struct trial){ runner, setting, subject }, GETTER_RETURNS);
}

const char *controls_confirm(struct runner *runner, enum setting setting, struct subject *subject)
{
    const struct trial trial = { runner, setting, subject };

    if (try(&trial, INITIAL_DEFAULT_IS_FOREIGN))
        return "its default allocator has an unknown number";
    if (!try(&trial, DEFAULT_ALLOCATOR_SERVES) && !try(&trial, THREAD_ALLOCATOR_SERVES))
        return "omp_alloc serves nothing under the usual numbers of the predefined allocators";
    if (!try(&trial, PLAIN_CREATION_WORKS) && !try(&trial, CREATION_WITH_TRAIT_WORKS))
        return "omp_init_allocator does not accept the usual number of the default space";
    if (!subject->has[ROUTINE_CALLOC])
        settle_default_value(&trial, &subject->profile.value[VALUE_DEFAULT]);
    return NULL;
}

#include "harness/job/controls.h"

#include "harness/base/number.h"
#include "harness/job/job.h"

enum { SMALL = 64, POOL = 4096, SMALLEST_ADDRESS = 4096 };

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

static bool holds(const struct omp_api *api, const struct control_area *area)
{
    const uintptr_t *value = api->profile.value;

    switch (area->control) {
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
    case DEFAULT_VALUE_WORKS:
        return acts_as_default_fallback(api, area->default_value);
    }
    return false;
}

JOB_TASK(control)
{
    struct control_area *area = job->area;

    if (job->api->omp_get_max_threads != NULL)
        job->api->omp_get_max_threads(); /* Starts the runtime up. */
    area->held = holds(job->api, area);
}

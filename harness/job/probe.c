#include "harness/job/probe.h"

#include "harness/base/number.h"
#include "harness/job/job.h"
#include "harness/job/load.h"
#include "harness/job/quarantine.h"
#include "harness/job/threads.h"
#include "harness/job/twin.h"
#include "harness/shared/thread_id.h"

#include <pthread.h>

enum { SMALL = 64, POOL = 4096, SMALLEST_ADDRESS = 4096 };

JOB_TASK(symbols)
{
    const struct omp_api *api = job->api;
    struct loaded_symbols *symbols = job->area;

    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        const void *address = api_symbol(api, routine_name(routine));

        symbols->has[routine] =
            address != NULL && (routine_since(routine) == SPEC_5_0 || api_owns(api, address));
    }
    for (enum constant constant = SPACE_DEFAULT; constant <= ALLOCATOR_THREAD; constant++) {
        const uintptr_t *variable = api_symbol(api, constant_name(constant));

        symbols->exported.defined[constant] = variable != NULL;
        symbols->exported.value[constant] = variable ? *variable : 0;
    }
    symbols->has_teams = api_has_teams(api);
    symbols->has_kmpc_alloc = api_symbol(api, "__kmpc_alloc") != NULL;
    symbols->starts_threads = has_other_threads();
}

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

struct census {
    const struct omp_api *api;
    pid_t leader;
    bool *answer;
    bool is_answered;
};

static bool is_on_its_kernel_threads_stack(void)
{
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return true;
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)start < size;
}

/* A user-level thread may have a kernel thread to itself for now, but never that thread's stack. */
static void inspect_member(void *argument)
{
    struct census *census = argument;

    if (census->api->omp_get_thread_num() == 0)
        return;
    *census->answer = kernel_thread_id() == census->leader || !is_on_its_kernel_threads_stack();
    census->is_answered = true;
}

/*
 * A sanitizer may end the region before a member has answered. Yes is then the safe answer, since
 * members of any kind can wait in the runtime's barrier, if it has one.
 */
static bool members_are_user_threads(const struct omp_api *api, struct control_area *area)
{
    struct census census = { .api = api, .leader = kernel_thread_id(), .answer = &area->held };

    if (!api_has_teams(api))
        return false;
    area->held = api_has_barrier(api);
    api_parallel(api, 2, inspect_member, &census);
    return census.is_answered && area->held;
}

static bool pools_promise_no_room(const struct omp_api *api)
{
    static const struct omp_traits none;
    const struct original plain = { api, SPACE_DEFAULT, &none };

    return twin_keeps_a_reserve(plain) || twin_favours_large_blocks(plain);
}

static bool holds(const struct job_context *job, enum control control)
{
    const struct omp_api *api = job->api;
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
    case DEFAULT_VALUE_WORKS:
        return acts_as_default_fallback(api, value[VALUE_DEFAULT]);
    case INITIAL_DEFAULT_IS_USUAL:
        return api->omp_get_default_allocator() == value[ALLOCATOR_DEFAULT];
    case MEMBERS_ARE_USER_THREADS:
        return members_are_user_threads(api, job->area);
    case POOLS_PROMISE_NO_ROOM:
        return pools_promise_no_room(api);
    case KEEPS_A_QUARANTINE:
        return quarantine_is_large(job);
    }
    return false;
}

JOB_TASK(control)
{
    struct control_area *area = job->area;

    area->is_starting = true;
    if (job->api->omp_get_max_threads != NULL)
        job->api->omp_get_max_threads();
    area->is_starting = false;
    area->held = holds(job, area->control);
}

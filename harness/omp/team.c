/* Parallel regions without a compiler, through either family's entry points. */
#include "harness/omp/api.h"

#include <pthread.h>

/* The source location that __kmpc_ routines take. */
static struct {
    int32_t reserved_1, flags, reserved_2, reserved_3;
    const char *source;
} location = { .flags = 2, .source = ";unknown;unknown;0;0;;" };

struct region {
    void (*body)(void *);
    void *argument;
};

bool api_has_teams(const struct omp_api *api)
{
    const bool has_kmpc_teams = api->__kmpc_fork_call && api->__kmpc_barrier &&
                                api->__kmpc_push_num_threads && api->__kmpc_global_thread_num;

    return (api->GOMP_parallel || has_kmpc_teams) && api->omp_get_thread_num &&
           api->omp_get_num_threads;
}

/* A race detector cannot see how an uninstrumented runtime orders its threads, but it sees this. */
static void show_order(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

static void run_member(void *shared)
{
    const struct region *region = shared;

    show_order();
    region->body(region->argument);
    show_order();
}

static void run_outlined(int *global_thread, int *bound_thread, void *shared)
{
    (void)global_thread, (void)bound_thread;
    run_member(shared);
}

void api_parallel(const struct omp_api *api, unsigned threads, void (*body)(void *), void *argument)
{
    struct region region = { body, argument };

    show_order();
    if (api->GOMP_parallel) {
        api->GOMP_parallel(run_member, &region, threads, 0);
    } else {
        api->__kmpc_push_num_threads(&location, api->__kmpc_global_thread_num(&location),
                                     (int)threads);
        api->__kmpc_fork_call(&location, 1, run_outlined, &region);
    }
    show_order();
}

bool api_has_barrier(const struct omp_api *api)
{
    return api->GOMP_barrier || (api->__kmpc_barrier && api->__kmpc_global_thread_num);
}

void api_barrier(const struct omp_api *api)
{
    show_order();
    if (api->GOMP_barrier)
        api->GOMP_barrier();
    else if (api_has_barrier(api))
        api->__kmpc_barrier(&location, api->__kmpc_global_thread_num(&location));
    show_order();
}

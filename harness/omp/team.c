/* Parallel regions without a compiler, through either family's entry points. */
#include "harness/omp/api.h"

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

static void run_outlined(int *global_thread, int *bound_thread, void *shared)
{
    const struct region *region = shared;

    (void)global_thread, (void)bound_thread;
    region->body(region->argument);
}

void api_parallel(const struct omp_api *api, unsigned threads, void (*body)(void *), void *argument)
{
    if (api->GOMP_parallel) {
        api->GOMP_parallel(body, argument, threads, 0);
        return;
    }
    api->__kmpc_push_num_threads(&location, api->__kmpc_global_thread_num(&location), (int)threads);
    api->__kmpc_fork_call(&location, 1, run_outlined, &(struct region){ body, argument });
}

void api_barrier(const struct omp_api *api)
{
    if (api->GOMP_barrier)
        api->GOMP_barrier();
    else if (api->__kmpc_barrier && api->__kmpc_global_thread_num)
        api->__kmpc_barrier(&location, api->__kmpc_global_thread_num(&location));
}

#include "harness/job/symbols.h"

#include "harness/job/job.h"
#include "harness/job/load.h"

#include <sys/single_threaded.h>

static void find_routines(const struct omp_api *api, bool has[ROUTINE_COUNT])
{
    for (enum routine routine = 0; routine < ROUTINE_COUNT; routine++) {
        const void *address = api_symbol(api, routine_name(routine));
        const enum spec_level since = routine_since(routine);

        has[routine] = address != NULL && (since == SPEC_5_0 || api_owns(api, address));
    }
}

static struct profile profile_exported(const struct omp_api *api)
{
    struct profile exported = { 0 };

    for (enum constant constant = SPACE_DEFAULT; constant <= ALLOCATOR_THREAD; constant++) {
        const uintptr_t *variable = api_symbol(api, constant_name(constant));

        exported.defined[constant] = variable != NULL;
        exported.value[constant] = variable ? *variable : 0;
    }
    return exported;
}

JOB_TASK(symbols)
{
    struct loaded_symbols *symbols = job->area;

    find_routines(job->api, symbols->has);
    symbols->has_teams = api_has_teams(job->api);
    symbols->has_kmpc_alloc = api_symbol(job->api, "__kmpc_alloc") != NULL;
    symbols->starts_threads = !__libc_single_threaded;
    symbols->exported = profile_exported(job->api);
}

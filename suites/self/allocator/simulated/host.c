/* A host runtime with no threads: a test says where in a team the caller is. */
#include "suites/self/allocator/simulated/machine.h"

#include <assert.h>

#pragma GCC visibility push(default)

int omp_get_level(void);
int omp_get_ancestor_thread_num(int level);
int omp_get_team_num(void);
int omp_get_initial_device(void);
int omp_get_num_devices(void);
uintptr_t omp_get_default_allocator(void);
void omp_set_default_allocator(uintptr_t allocator);

struct host simulated_host;

int omp_get_level(void)
{
    return simulated_host.level;
}

int omp_get_ancestor_thread_num(int level)
{
    assert(level >= 0 && level <= simulated_host.level);
    return simulated_host.ancestors[level];
}

int omp_get_team_num(void)
{
    return simulated_host.team;
}

int omp_get_initial_device(void)
{
    return simulated_host.devices;
}

int omp_get_num_devices(void)
{
    return simulated_host.devices;
}

uintptr_t omp_get_default_allocator(void)
{
    return simulated_host.default_allocator;
}

void omp_set_default_allocator(uintptr_t allocator)
{
    simulated_host.default_allocator = allocator;
}

#pragma GCC visibility pop

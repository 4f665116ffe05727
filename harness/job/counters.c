#include "harness/job/counters.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

static _Atomic uintptr_t address;
static const struct shim_control *control;

void job_counters_watch(void *library, uintptr_t writer, const struct shim_control *shim)
{
    struct link_map *module = NULL;

    control = shim;
    if (writer != 0 && dlinfo(library, RTLD_DI_LINKMAP, (void *)&module) == 0)
        address = module->l_addr + writer;
}

void job_counters_write(void)
{
    const uintptr_t writer = atomic_exchange(&address, 0);

    if (writer == 0)
        return;
    control->disarm_all(); /* Writing takes memory. */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the function is not exported. */
    ((void (*)(void))writer)();
}

#include "harness/shim/core/libfiu.h"

#include "harness/shim/core/faults.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#define FIU_ENABLE
#include <fiu-control.h>
#include <fiu.h>

/* A fork while a thread is in libfiu would leave libfiu's lock held in the child. */
static atomic_uint threads_in_libfiu;
static atomic_uint forks_under_way;

static void before_fork(void)
{
    forks_under_way++;
    while (threads_in_libfiu > 0)
        sched_yield();
}

static void after_fork_in_parent(void)
{
    forks_under_way--;
}

static void after_fork_in_child(void)
{
    forks_under_way = 0;
    threads_in_libfiu = 0;
}

SHIM_STARTER(keep_forks_out_of_libfiu, START_CORE)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

bool libfiu_fails(enum point point)
{
    const int saved_errno = errno;

    shim_quiet_begin();
    threads_in_libfiu++;
    const bool due =
        forks_under_way > 0 ? fault_decide(point) : NEXT(fiu_fail)(point_name(point)) != 0;
    threads_in_libfiu--;
    shim_quiet_end();
    errno = saved_errno;
    return due;
}

bool libfiu_prepare(void)
{
    /* Asking once looks fiu_fail up now, and not inside some malloc. */
    return NEXT(fiu_init) != NULL && NEXT(fiu_init)(0) == 0 && !libfiu_fails(POINT_NONE);
}

void libfiu_load(void)
{
    shim_quiet_begin();
    if (!libfiu_prepare() && dlopen("libfiu.so.0", RTLD_NOW) == NULL)
        dlerror();
    shim_quiet_end();
}

static int call_back(const char *name, int *number, void **point, unsigned *flags)
{
    (void)name;
    (void)number;
    (void)flags;
    return fault_decide((enum point)(uintptr_t)*point);
}

bool libfiu_enable(enum point point)
{
    return NEXT(fiu_enable_external)(point_name(point), 1, (void *)(uintptr_t)point, 0,
                                     call_back) == 0;
}

void libfiu_disable(enum point point)
{
    NEXT(fiu_disable)(point_name(point));
}

/* The reference marks its pool with this call. Other names are a program's own business. */
EXPORTED int fiu_fail(const char *name)
{
    if (strcmp(name, point_name(POINT_POOL)) != 0)
        return NEXT(fiu_fail) != NULL ? NEXT(fiu_fail)(name) : 0;
    return fault_fires(POINT_POOL, __builtin_return_address(0));
}

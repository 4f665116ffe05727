/*
 * memkind's fork handlers take and renew thousands of locks, which costs a worker and its job
 * a third of all their page faults. In a process with one thread no lock can be held, so they rest.
 */
#include "harness/shim/core/atomic.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/core/shim.h"

#include <string.h>

typedef void fork_handler(void);

static struct handlers {
    fork_handler *before, *in_parent, *in_child;
} memkind;

static PER_THREAD bool has_locked;

static void before_fork(void)
{
    has_locked = !SURELY_SINGLE_THREADED;
    if (has_locked)
        memkind.before();
}

static void in_parent(void)
{
    if (has_locked)
        memkind.in_parent();
}

static void in_child(void)
{
    if (has_locked)
        memkind.in_child();
}

/* The stand-in loads it through a link of the second name. */
static bool is_memkinds(fork_handler *handler)
{
    struct module module;

    return module_holding((uintptr_t)handler, &module) &&
           (strstr(module.path, "/libmemkind.so") || strstr(module.path, "/ompact-kinds.so"));
}

/* This is what pthread_atfork calls. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
EXPORTED int __register_atfork(fork_handler *before, fork_handler *parent, fork_handler *child,
                               void *library);

int __register_atfork(fork_handler *before, fork_handler *parent, fork_handler *child,
                      void *library)
{
    if (memkind.before != NULL || parent == NULL || child == NULL || !is_memkinds(before))
        return NEXT(__register_atfork)(before, parent, child, library);
    memkind = (struct handlers){ before, parent, child };
    return NEXT(__register_atfork)(before_fork, in_parent, in_child, library);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* Callbacks take no lock to run: each registration counts the threads that are inside it. */
#include "harness/observe/include/ompact/hooks.h"

#include "harness/shim/attach/reach.h"
#include "harness/shim/core/atomic.h"
#include "harness/shim/core/call.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>

enum { REGISTRATIONS_MAX = 64 };

enum state {
    VACANT,
    CLAIMED, /* One thread is filling it in, or waiting to clear it. */
    ACTIVE,
    RETIRED, /* Unregistered by a callback: vacant as soon as nobody is inside. */
};

struct registration {
    _Alignas(CACHE_LINE) _Atomic enum state state;
    atomic_uint threads_inside;
    _Atomic enum ompact_hooks_level level;
    ompact_hook *_Atomic obtained;
    ompact_hook *_Atomic released;
    void *_Atomic data;
};

static struct registration registrations[REGISTRATIONS_MAX];
static atomic_size_t high_water;
static PER_THREAD struct registration *running;

static void run_callbacks(enum ompact_hooks_level level, bool released, uintptr_t address,
                          size_t length)
{
    if (running != NULL)
        return;

    for (struct registration *at = registrations; at < registrations + high_water; at++) {
        if (at->state != ACTIVE || at->level != level)
            continue;

        at->threads_inside++;
        ompact_hook *callback = NULL;
        if (at->state == ACTIVE && at->level == level)
            callback = released ? at->released : at->obtained;
        if (callback != NULL) {
            running = at;
            shim_thread.in_callback = true;
            callback((void *)address, length, at->data);
            shim_thread.in_callback = false;
            running = NULL;
        }
        at->threads_inside--;
    }
}

static void on_system_event(enum system_event event, uintptr_t address, size_t length)
{
    run_callbacks(OMPACT_HOOKS_SYSTEM, event != SYSTEM_MAPPED, address, length);
}

/* A block from before the library was loaded has only the heap to tell its size. */
static size_t size_of_old(const struct call *call)
{
    const bool from_heap = call->old.source == SOURCE_MALLOC || call->old.source == SOURCE_NEW;

    if (call->old_known || !from_heap || ledger_is_complete())
        return call->old.size;
    return malloc_usable_size((void *)call->old.address);
}

static void on_block_obtained(struct call *call)
{
    if (call->block.address != 0)
        run_callbacks(OMPACT_HOOKS_BLOCKS, false, call->block.address, call->block.size);
    else if (call->old.address != 0 && !call->refused) /* A failed realloc leaves it after all. */
        run_callbacks(OMPACT_HOOKS_BLOCKS, false, call->old.address, size_of_old(call));
}

static void on_block_release(const struct call *call)
{
    run_callbacks(OMPACT_HOOKS_BLOCKS, true, call->old.address, size_of_old(call));
}

static void forget_other_threads(void)
{
    for (struct registration *at = registrations; at < registrations + high_water; at++)
        at->threads_inside = at == running;
}

static void start_listening(void)
{
    static const struct observer observer = {
        .sources = ~(1U << SOURCE_MMAP),
        .after_obtain = on_block_obtained,
        .before_release = on_block_release,
    };

    observer_add(&observer);
    system_observer_add(on_system_event);
    pthread_atfork(NULL, NULL, forget_other_threads);
}

EXPORTED int ompact_hooks_support(void)
{
    return (reach_includes_malloc() ? OMPACT_HOOKS_BLOCKS : 0) |
           (reach_includes_system() ? OMPACT_HOOKS_SYSTEM : 0);
}

static bool change_state(struct registration *registration, enum state from, enum state to)
{
    return atomic_compare_exchange_strong(&registration->state, &from, to);
}

static struct registration *claim_registration(void)
{
    for (size_t i = 0; i < REGISTRATIONS_MAX; i++) {
        struct registration *at = &registrations[i];

        if (!change_state(at, VACANT, CLAIMED) && !change_state(at, RETIRED, CLAIMED))
            continue;
        if (at->threads_inside > 0) {
            at->state = RETIRED;
            continue;
        }
        for (size_t seen = high_water; seen <= i;)
            atomic_compare_exchange_weak(&high_water, &seen, i + 1);
        return at;
    }
    return NULL;
}

EXPORTED int ompact_hooks_register(enum ompact_hooks_level level, ompact_hook *obtained,
                                   ompact_hook *released, void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if ((level != OMPACT_HOOKS_BLOCKS && level != OMPACT_HOOKS_SYSTEM) || (!obtained && !released))
        return fail_with(EINVAL);
    if (!(level == OMPACT_HOOKS_BLOCKS ? reach_includes_malloc() : reach_includes_system()))
        return fail_with(ENOTSUP);

    struct registration *registration = claim_registration();
    if (registration == NULL)
        return fail_with(ENOSPC);

    pthread_once(&once, start_listening);
    registration->level = level;
    registration->obtained = obtained;
    registration->released = released;
    registration->data = data;
    registration->state = ACTIVE;
    return 0;
}

EXPORTED int ompact_hooks_unregister(enum ompact_hooks_level level, ompact_hook *obtained,
                                     ompact_hook *released, void *data)
{
    for (struct registration *at = registrations; at < registrations + high_water; at++) {
        if (at->level != level || at->obtained != obtained || at->released != released ||
            at->data != data || !change_state(at, ACTIVE, CLAIMED))
            continue;

        /* Two callbacks that unregister each other would wait for ever. */
        while (running == NULL && at->threads_inside > 0)
            sched_yield();
        at->state = running == NULL ? VACANT : RETIRED;
        return 0;
    }
    return fail_with(ENOENT);
}

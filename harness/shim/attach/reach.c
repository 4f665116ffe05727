#include "harness/shim/attach/reach.h"

#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

/* So large that glibc maps it by itself, and learns no new threshold from it. */
enum { LARGE_BLOCK = 33 << 20 };

static bool malloc_reached;
static bool system_reached;

static PER_THREAD uintptr_t awaited_page;

void *reach_malloc(size_t size)
{
    void *(*first)(size_t);

    *(void **)&first = dlsym(RTLD_DEFAULT, "malloc");
    return first(size);
}

void reach_free(void *pointer)
{
    void (*first)(void *);

    *(void **)&first = dlsym(RTLD_DEFAULT, "free");
    first(pointer);
}

static void try_malloc(void)
{
    void *pointer = reach_malloc(1);
    struct allocation block;

    malloc_reached = ledger_find(SOURCE_MALLOC, (uintptr_t)pointer, &block);
    reach_free(pointer);
}

static void await_release(enum system_event event, uintptr_t address, size_t length)
{
    if (event != SYSTEM_MAPPED && awaited_page - address < length)
        awaited_page = 0;
}

/* A heap may make its system calls without libc: pages are then gone with nobody told. */
static bool heap_releases_openly(void)
{
    char *block = reach_malloc(LARGE_BLOCK);
    unsigned char resident = 0;

    if (block == NULL)
        return false;

    char *page = (char *)system_round_to_pages((uintptr_t)block + LARGE_BLOCK / 2);
    *(volatile char *)page = 1;
    awaited_page = (uintptr_t)page;
    reach_free(block);
    return awaited_page == 0 || (mincore(page, 1, &resident) == 0 && (resident & 1));
}

static void try_system(void)
{
    /* Callbacks can be kept off a locked heap only if their calls come to us. */
    if (!reach_includes_malloc() || !system_hear_inside_libc())
        return;
    system_observer_add(await_release);
    system_reached = heap_releases_openly();
}

static void try_once(pthread_once_t *once, void (*attempt)(void))
{
    const int saved_errno = errno;

    shim_start();
    shim_quiet_begin();
    pthread_once(once, attempt);
    shim_quiet_end();
    errno = saved_errno;
}

bool reach_includes_malloc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    try_once(&once, try_malloc);
    return malloc_reached;
}

bool reach_includes_system(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    try_once(&once, try_system);
    return system_reached;
}

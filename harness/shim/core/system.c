#include "harness/shim/core/system.h"

#include "harness/shim/core/shim.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OBSERVERS_MAX = 4 };

static system_observer *_Atomic observers[OBSERVERS_MAX + 1];
static PER_THREAD bool telling;

void system_observer_add(system_observer *observer)
{
    for (size_t i = 0; i < OBSERVERS_MAX; i++) {
        system_observer *vacant = NULL;

        if (atomic_compare_exchange_strong(&observers[i], &vacant, observer))
            return;
    }
    abort();
}

size_t system_round_to_pages(size_t length)
{
    const size_t page = (size_t)getpagesize();

    return (length + page - 1) & ~(page - 1);
}

static void tell(enum system_event event, const void *address, size_t length)
{
    if (observers[0] == NULL || telling || length == 0)
        return;

    const int saved_errno = errno;
    system_observer *observer;

    telling = true;
    shim_quiet_begin();
    for (size_t i = 0; (observer = observers[i]) != NULL; i++)
        observer(event, (uintptr_t)address, system_round_to_pages(length));
    shim_quiet_end();
    telling = false;
    errno = saved_errno;
}

void *system_mmap(void *address, size_t length, int protection, int flags, int file, long offset)
{
    if (flags & MAP_FIXED)
        tell(SYSTEM_UNMAPPING, address, length);

    void *mapped = NEXT(mmap)(address, length, protection, flags, file, offset);
    if (mapped != MAP_FAILED)
        tell(SYSTEM_MAPPED, mapped, length);
    return mapped;
}

int system_munmap(void *address, size_t length)
{
    tell(SYSTEM_UNMAPPING, address, length);
    return NEXT(munmap)(address, length);
}

/* Nobody can tell beforehand whether the range will move, so all of it goes, and comes anew. */
void *system_mremap(void *address, size_t old_length, size_t length, int flags, void *target)
{
    tell(SYSTEM_UNMAPPING, address, old_length);
    if (flags & MREMAP_FIXED)
        tell(SYSTEM_UNMAPPING, target, length);

    void *mapped = NEXT(mremap)(address, old_length, length, flags, target);
    if (mapped != MAP_FAILED)
        tell(SYSTEM_MAPPED, mapped, length);
    else
        tell(SYSTEM_MAPPED, address, old_length);
    return mapped;
}

int system_madvise(void *address, size_t length, int advice)
{
    if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)
        tell(SYSTEM_DISCARDING, address, length);
    return NEXT(madvise)(address, length, advice);
}

static long own_call(long number, void *address, size_t length)
{
    const int saved_errno = errno;
    const long result = NEXT(syscall)(number, address, length, (long)(PROT_READ | PROT_WRITE),
                                      (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);

    errno = saved_errno;
    return result;
}

void *system_take_pages(size_t length)
{
    const long pages = own_call(SYS_mmap, NULL, length);

    return pages == -1 ? NULL : (void *)pages;
}

void system_return_pages(void *pages, size_t length)
{
    own_call(SYS_munmap, pages, length);
}

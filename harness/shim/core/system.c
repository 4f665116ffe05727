#include "harness/shim/core/system.h"

#include "harness/shim/core/divert.h"
#include "harness/shim/core/refusals.h"
#include "harness/shim/core/shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

enum { OBSERVERS_MAX = 4 };

#define ADDRESS_SPACE ((size_t)1 << 47)

static system_observer *_Atomic observers[OBSERVERS_MAX + 1];
static PER_THREAD bool telling;
static const struct system_follower *_Atomic follower;

/* Once libc's functions lead here, only the kernel is left to pass calls on to. */
static atomic_bool diverted;

/* libc's own, past the wrapper that `ompact run` has for it. */
#define kernel(...) real_syscall()(__VA_ARGS__)

static __typeof__(&syscall) real_syscall(void)
{
    return NEXT(syscall);
}

void system_prepare(void)
{
    real_syscall();
}

void system_observer_add(system_observer *observer)
{
    for (size_t i = 0; i < OBSERVERS_MAX; i++) {
        system_observer *vacant = NULL;

        if (atomic_compare_exchange_strong(&observers[i], &vacant, observer))
            return;
    }
    abort();
}

void system_follower_set(const struct system_follower *new_follower)
{
    follower = new_follower;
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
        observer(event, (uintptr_t)address, length);
    shim_quiet_end();
    telling = false;
    errno = saved_errno;
}

/* The kernel refuses an address inside a page, so nothing is going to happen to it. */
static void tell_of_pages(enum system_event event, const void *address, size_t length)
{
    if ((uintptr_t)address == system_round_to_pages((uintptr_t)address))
        tell(event, address, system_round_to_pages(length));
}

/* Its change is CHANGE_NONE if nobody follows this call. */
static struct system_outcome begin_change(enum system_change change, const void *address,
                                          size_t length)
{
    struct system_outcome outcome = { change, (uintptr_t)address, system_round_to_pages(length), 0,
                                      0 };

    if (change == CHANGE_NONE || follower == NULL ||
        outcome.address + outcome.length <= outcome.address || outcome.length > ADDRESS_SPACE ||
        !follower->before(outcome.address, outcome.length))
        outcome.change = CHANGE_NONE;
    return outcome;
}

static void end_change(struct system_outcome outcome, bool has_succeeded)
{
    const int saved_errno = errno;

    if (outcome.change == CHANGE_NONE)
        return;
    outcome.change = has_succeeded ? outcome.change : CHANGE_NONE;
    follower->after(&outcome);
    errno = saved_errno;
}

static void note_failed_mapping(size_t length)
{
    if (errno == ENOMEM || errno == EAGAIN)
        refusal_note_bytes(errno == ENOMEM ? RESOURCE_ADDRESS_SPACE : RESOURCE_LOCKED_MEMORY,
                           length);
}

void *system_mmap(void *address, size_t length, int protection, int flags, int file, long offset)
{
    if (flags & MAP_FIXED)
        tell_of_pages(SYSTEM_UNMAPPING, address, length);

    const struct system_outcome outcome =
        begin_change(flags & MAP_FIXED ? CHANGE_UNMAPPED : CHANGE_NONE, address, length);
    void *mapped = diverted ? (void *)kernel(SYS_mmap, address, length, (long)protection,
                                             (long)flags, (long)file, offset)
                            : NEXT(mmap)(address, length, protection, flags, file, offset);
    end_change(outcome, mapped != MAP_FAILED);
    if (mapped != MAP_FAILED && !(flags & (MAP_FIXED | MAP_POPULATE | MAP_LOCKED)) &&
        follower != NULL)
        follower->fresh((uintptr_t)mapped, system_round_to_pages(length));
    if (mapped != MAP_FAILED && (flags & MAP_SHARED) && follower != NULL)
        follower->shared((uintptr_t)mapped, system_round_to_pages(length));
    if (mapped != MAP_FAILED)
        tell_of_pages(SYSTEM_MAPPED, mapped, length);
    else if (!(flags & MAP_HUGETLB)) /* Most machines have no huge pages, so callers expect that. */
        note_failed_mapping(length);
    return mapped;
}

int system_munmap(void *address, size_t length)
{
    tell_of_pages(SYSTEM_UNMAPPING, address, length);

    const struct system_outcome outcome = begin_change(CHANGE_UNMAPPED, address, length);
    const int result =
        diverted ? (int)kernel(SYS_munmap, address, length) : NEXT(munmap)(address, length);
    end_change(outcome, result == 0);
    return result;
}

void *system_mremap(void *address, size_t old_length, size_t length, int flags, void *target)
{
    const size_t before = system_round_to_pages(old_length);
    const size_t after = system_round_to_pages(length);

    /* Nobody can tell beforehand whether it will move. If it may, it all goes and comes anew. */
    const size_t kept = flags & MREMAP_MAYMOVE ? 0 : before < after ? before : after;

    target = flags & MREMAP_FIXED ? target : NULL;
    if ((after > before || target != NULL) && follower != NULL && before <= ADDRESS_SPACE &&
        !follower->may_remap((uintptr_t)address, before < after ? before : after)) {
        errno = EFAULT;
        return MAP_FAILED;
    }
    tell_of_pages(SYSTEM_UNMAPPING, (char *)address + kept, before - kept);
    if (target != NULL)
        tell_of_pages(SYSTEM_UNMAPPING, target, length);

    struct system_outcome outcome = begin_change(CHANGE_REMAPPED, address, old_length);
    char *mapped =
        diverted ? (void *)kernel(SYS_mremap, address, old_length, length, (long)flags, target)
                 : NEXT(mremap)(address, old_length, length, flags, target);
    outcome.new_address = (uintptr_t)mapped;
    outcome.new_length = after;
    end_change(outcome, mapped != MAP_FAILED);
    if (mapped == MAP_FAILED && (flags & MREMAP_MAYMOVE))
        note_failed_mapping(length);
    if (mapped != MAP_FAILED)
        tell_of_pages(SYSTEM_MAPPED, mapped + kept, after - kept);
    else
        tell_of_pages(SYSTEM_MAPPED, (char *)address + kept, before - kept);
    return mapped;
}

static enum system_change change_of_advice(int advice)
{
    enum { DONTNEED_LOCKED = 24 }; /* Older headers lack it. */

    if (advice == MADV_DONTNEED || advice == DONTNEED_LOCKED)
        return CHANGE_DISCARDED;
    if (advice == MADV_FREE)
        return CHANGE_OFFERED;
    return advice == MADV_REMOVE ? CHANGE_REMOVED : CHANGE_NONE;
}

int system_madvise(void *address, size_t length, int advice)
{
    const enum system_change change = change_of_advice(advice);

    if (change != CHANGE_NONE)
        tell_of_pages(SYSTEM_DISCARDING, address, length);

    const struct system_outcome outcome = begin_change(change, address, length);
    const int result = diverted ? (int)kernel(SYS_madvise, address, length, (long)advice)
                                : NEXT(madvise)(address, length, advice);
    end_change(outcome, result == 0 || errno == ENOMEM); /* ENOMEM only tells of holes. */
    return result;
}

extern void *libc_break __asm__("__curbrk"); /* What sbrk goes by. */

static int system_brk(char *wanted)
{
    char *old = libc_break;
    char *first_lost = (char *)system_round_to_pages((uintptr_t)wanted);
    const bool loses_pages = wanted != NULL && first_lost < old;

    if (wanted != NULL && wanted < old)
        tell(SYSTEM_UNMAPPING, wanted, (size_t)(old - wanted));

    const struct system_outcome outcome = begin_change(loses_pages ? CHANGE_UNMAPPED : CHANGE_NONE,
                                                       first_lost, (size_t)(old - first_lost));
    char *now = libc_break = (void *)kernel(SYS_brk, wanted);
    end_change(outcome, now == wanted);
    if (old != NULL && now > old)
        tell(SYSTEM_MAPPED, old, (size_t)(now - old));
    return now >= wanted ? 0 : fail_with(ENOMEM);
}

static bool all_diverted;

extern void leak_check_pause(void) __asm__("__lsan_disable") __attribute__((weak));
extern void leak_check_resume(void) __asm__("__lsan_enable") __attribute__((weak));

/* The loader keeps a block for the handle, which a program's LeakSanitizer would call a leak. */
static void *open_libc(void)
{
    if (leak_check_pause != NULL)
        leak_check_pause();

    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (leak_check_resume != NULL)
        leak_check_resume();
    return libc;
}

static void divert_libc(void)
{
    const struct {
        const char *name;
        uintptr_t replacement;
    } entries[] = {
        { "mmap", (uintptr_t)system_mmap },     { "munmap", (uintptr_t)system_munmap },
        { "mremap", (uintptr_t)system_mremap }, { "madvise", (uintptr_t)system_madvise },
        { "brk", (uintptr_t)system_brk },
    };
    void *libc = open_libc();

    /* Valgrind has a heap of its own, and would go on running the code that it translated. */
    if (libc == NULL || RUNNING_ON_VALGRIND)
        return;
    system_prepare();
    diverted = true;
    all_diverted = true;
    for (size_t i = 0; all_diverted && i < sizeof(entries) / sizeof(entries[0]); i++)
        all_diverted =
            divert_function((uintptr_t)dlsym(libc, entries[i].name), entries[i].replacement);
}

bool system_hear_inside_libc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    shim_quiet_begin();
    pthread_once(&once, divert_libc);
    shim_quiet_end();
    return all_diverted;
}

/*
 * MAP_NORESERVE with MAP_DENYWRITE, which Linux ignores, marks these as ours in a trace. Under a
 * program, PROT_WRITE alone does so in its list of mappings. They can be read all the same.
 */
static void *take_pages(uintptr_t hint, size_t length)
{
    const int saved_errno = errno;
    const long pages = kernel(
        SYS_mmap, hint, length, (long)(follower != NULL ? PROT_WRITE : PROT_READ | PROT_WRITE),
        (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_DENYWRITE), -1L, 0L);

    if (pages == -1)
        note_failed_mapping(length);
    errno = saved_errno;
    return pages == -1 ? NULL : (void *)pages;
}

void *system_take_pages(size_t length)
{
    return take_pages(0, length);
}

void *system_take_page_at(uintptr_t address)
{
    void *page = take_pages(address, 1);

    if (page == NULL || (uintptr_t)page == address)
        return page;
    kernel(SYS_munmap, page, 1L);
    return NULL;
}

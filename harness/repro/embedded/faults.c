/* The parts by which a program makes memory fail for its runtime. See helpers.c for their form. */
#define _GNU_SOURCE 1
#include <stdlib.h>
#include <unistd.h>

// part: fail
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>

static _Thread_local volatile struct {
    const char *sources;
    unsigned first, last, uses;
} fault;

/* From now on, these of the thread's uses of the matching sources of memory fail. */
static void fail(const char *sources, unsigned first, unsigned last)
{
    fault.sources = sources, fault.first = first, fault.last = last, fault.uses = 0;
}

static int fails(const char *source)
{
    if (!fault.sources || fnmatch(fault.sources, source, 0) != 0 || ++fault.uses < fault.first ||
        fault.uses > fault.last)
        return 0;
    errno = ENOMEM;
    return 1;
}

// part: fail_malloc
/* The runtime gets these in place of the C library's. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t), __libc_free(void *);
// clang-format off
void *malloc(size_t n) { return fails("malloc") ? NULL : __libc_malloc(n); }
void *calloc(size_t m, size_t n) { return fails("malloc") ? NULL : __libc_calloc(m, n); }
void *realloc(void *p, size_t n) { return fails("malloc") ? NULL : __libc_realloc(p, n); }
void *memalign(size_t to, size_t n) { return fails("malloc") ? NULL : __libc_memalign(to, n); }
void *aligned_alloc(size_t to, size_t n) { return memalign(to, n); }
int posix_memalign(void **p, size_t to, size_t n) { return (*p = memalign(to, n)) ? 0 : ENOMEM; }
void free(void *p) { __libc_free(p); }
// clang-format on

// part: fail_mmap
#include <sys/mman.h>
#include <sys/syscall.h>

void *mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    if ((flags & (MAP_ANONYMOUS | MAP_FIXED)) == MAP_ANONYMOUS && fails("mmap"))
        return MAP_FAILED;
    return (void *)syscall(SYS_mmap, at, size, access, flags, file, offset);
}

// part: fail_mlock
// NOLINTNEXTLINE(readability-duplicate-include): each part stands alone.
#include <sys/syscall.h>

int mlock(const void *at, size_t size)
{
    return fails("mlock") ? -1 : (int)syscall(SYS_mlock, at, size);
}

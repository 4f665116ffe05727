#include "harness/shared/record/kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGEMAP_EXCLUSIVE (UINT64_C(1) << 56)
#define PAGEMAP_FILE (UINT64_C(1) << 61)
#define PAGEMAP_SWAPPED (UINT64_C(1) << 62)
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)

/* Of /proc/PID/stat, numbered as in proc(5). */
enum { FIELD_STATE = 3, FIELD_FLAGS = 9, FIELD_MINOR_FAULTS = 10, FIELD_THREADS = 20 };
enum { FIELD_START_TIME = 22, FIELD_START_OF_HEAP = 47 };
enum { FLAG_EXITING = 0x4, FLAG_FORKED = 0x40 };

long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
    typedef long syscall_function(long, ...);
    static syscall_function *_Atomic real;

    if (real == NULL)
        real = __extension__(syscall_function *) dlsym(RTLD_NEXT, "syscall");
    return real(number, a, b, c, d, e, f);
}

/* By raw calls, which are not points where a thread that holds the lock could be cancelled. */
static int open_to_read(const char *path)
{
    return (int)kernel_call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0, 0, 0);
}

static long read_at(int descriptor, void *bytes, size_t length, uint64_t offset)
{
    return kernel_call(SYS_pread64, descriptor, (long)bytes, (long)length, (long)offset, 0, 0);
}

static void close_descriptor(int descriptor)
{
    kernel_call(SYS_close, descriptor, 0, 0, 0, 0, 0);
}

bool kernel_read_file(const char *path, char *text, size_t size)
{
    int descriptor = open_to_read(path);
    if (descriptor < 0)
        return false;

    long length = read_at(descriptor, text, size - 1, 0);
    close_descriptor(descriptor);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool kernel_read_lines(const char *path, void (*visit)(const char *line, void *context),
                       void *context)
{
    const int descriptor = open_to_read(path);
    static char bytes[2048]; /* Under the record's lock. */
    char line[384];
    size_t length = 0;
    long count;

    if (descriptor < 0)
        return false;
    while ((count = kernel_call(SYS_read, descriptor, (long)bytes, sizeof(bytes), 0, 0, 0)) > 0) {
        for (long i = 0; i < count; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it was read. */
            if (bytes[i] == '\n') {
                line[length] = '\0';
                visit(line, context);
                length = 0;
            } else if (length + 1 < sizeof(line)) {
                line[length++] = bytes[i];
            }
        }
    }
    close_descriptor(descriptor);
    return true;
}

bool kernel_has_mapped(uintptr_t start, size_t size)
{
    const size_t into_page = start % kernel_page_size();

    return kernel_call(SYS_msync, (long)(start - into_page), (long)(size + into_page), MS_ASYNC, 0,
                       0, 0) == 0;
}

static bool read_stats(const char *path, struct process_stats *stats)
{
    char text[1024];
    const char *fields[FIELD_START_OF_HEAP + 1];

    if (!kernel_read_file(path, text, sizeof(text)))
        return false;

    const char *at = strrchr(text, ')'); /* The name before it may hold anything. */
    for (int field = FIELD_STATE; field <= FIELD_START_OF_HEAP; field++) {
        at = at == NULL ? NULL : strchr(at, ' ');
        if (at == NULL)
            return false;
        fields[field] = ++at;
    }

    const unsigned long flags = strtoul(fields[FIELD_FLAGS], NULL, 10);
    stats->is_running = *fields[FIELD_STATE] == 'R';
    stats->is_forked = (flags & FLAG_FORKED) != 0;
    stats->faults = strtoull(fields[FIELD_MINOR_FAULTS], NULL, 10);
    stats->start_of_heap = strtoul(fields[FIELD_START_OF_HEAP], NULL, 10);
    stats->started = strtoull(fields[FIELD_START_TIME], NULL, 10);
    return (flags & FLAG_EXITING) == 0 || strtoull(fields[FIELD_THREADS], NULL, 10) > 1;
}

bool kernel_process_stats(pid_t pid, struct process_stats *stats)
{
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    return read_stats(path, stats);
}

uint64_t kernel_thread_faults(pid_t pid, pid_t thread)
{
    struct process_stats stats = { 0 };
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", pid, thread);
    read_stats(path, &stats);
    return stats.faults;
}

uint64_t kernel_own_faults(void)
{
    struct rusage usage = { 0 };

    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_minflt;
}

/* This call reads its set of signals before it finds that the request means nothing. */
bool kernel_read_page(uintptr_t address)
{
    const long page = (long)(address & ~(kernel_page_size() - 1));

    return kernel_call(SYS_rt_sigprocmask, -1, page, 0, sizeof(uint64_t), 0, 0) < 0 &&
           errno != EFAULT;
}

bool kernel_lets_move_all(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

    kernel_call(SYS_capget, (long)&header, (long)sets, 0, 0, 0, 0);
    return (sets[0].effective & 1U << CAP_SYS_NICE) != 0;
}

/* Any call that stores a result would do. MADV_POPULATE_WRITE needs Linux 5.14. */
bool kernel_claim_page(void *page)
{
    const int saved_errno = errno;
    const bool claimed = kernel_call(SYS_getcpu, (long)page, 0, 0, 0, 0, 0) == 0 || errno != EFAULT;

    if (claimed)
        *(unsigned *)page = 0;
    errno = saved_errno;
    return claimed;
}

struct residency residency_open(pid_t pid)
{
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/pagemap", pid);
    return (struct residency){ .pagemap = open_to_read(path), .is_own = pid == getpid() };
}

static enum presence presence_of(uint64_t entry)
{
    if ((entry & (PAGEMAP_EXCLUSIVE | PAGEMAP_SWAPPED)) != 0 && (entry & PAGEMAP_FILE) == 0)
        return OWNED;
    if ((entry & PAGEMAP_PRESENT) == 0)
        return ABSENT;
    if ((entry & PAGEMAP_FILE) == 0)
        return INHERITED;
    return (entry & PAGEMAP_EXCLUSIVE) != 0 ? BORROWED_ALONE : BORROWED;
}

/*
 * The page map is the better witness: it shows other processes, and it tells a page of one's own
 * from the shared zero page and from one still shared after fork. mincore does neither.
 */
bool residency_read(const struct residency *residency, uintptr_t start, size_t pages,
                    enum presence presences[])
{
    /* The record's lock guards these. A program's thread may have too little stack for them. */
    static uint64_t entries[RESIDENCY_PAGES_MAX];
    static unsigned char in_core[RESIDENCY_PAGES_MAX];
    size_t page_size = kernel_page_size();
    size_t length = pages * sizeof(entries[0]);

    if (residency->pagemap >= 0 &&
        read_at(residency->pagemap, entries, length, start / page_size * sizeof(entries[0])) ==
            (long)length) {
        for (size_t i = 0; i < pages; i++)
            presences[i] = presence_of(entries[i]);
        return true;
    }

    bool known = residency->is_own && mincore((void *)start, pages * page_size, in_core) == 0;
    for (size_t i = 0; i < pages; i++)
        presences[i] = known && (in_core[i] & 1) != 0 ? OWNED : ABSENT;
    return known;
}

void residency_close(const struct residency *residency)
{
    if (residency->pagemap >= 0)
        close_descriptor(residency->pagemap);
}

void kernel_nodes_of(pid_t pid, uintptr_t start, size_t pages, int nodes[])
{
    static uintptr_t addresses[RESIDENCY_PAGES_MAX]; /* Under the record's lock. */

    for (size_t i = 0; i < pages; i++) {
        addresses[i] = start + i * kernel_page_size();
        nodes[i] = -1;
    }
    kernel_call(SYS_move_pages, pid, (long)pages, (long)addresses, 0, (long)nodes, 0);
}

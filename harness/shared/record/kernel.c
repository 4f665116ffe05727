#include "harness/shared/record/kernel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <numaif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGEMAP_EXCLUSIVE (UINT64_C(1) << 56)
#define PAGEMAP_SWAPPED (UINT64_C(1) << 62)

/* Of /proc/PID/stat, numbered as in proc(5). */
enum { FIELD_STATE = 3, FIELD_MINOR_FAULTS = 10, FIELD_THREADS = 20, FIELD_START_TIME = 22 };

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

static bool read_small_file(const char *path, char *text, size_t size)
{
    int descriptor = open_to_read(path);
    if (descriptor < 0)
        return false;

    long length = read_at(descriptor, text, size - 1, 0);
    close_descriptor(descriptor);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool kernel_process_stats(pid_t pid, struct process_stats *stats)
{
    char path[64];
    char text[1024];
    const char *fields[FIELD_START_TIME + 1];

    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    if (!read_small_file(path, text, sizeof(text)))
        return false;

    const char *at = strrchr(text, ')'); /* The name before it may hold anything. */
    for (int field = FIELD_STATE; field <= FIELD_START_TIME; field++) {
        at = at == NULL ? NULL : strchr(at, ' ');
        if (at == NULL)
            return false;
        fields[field] = ++at;
    }
    stats->faults = strtoull(fields[FIELD_MINOR_FAULTS], NULL, 10);
    stats->started = strtoull(fields[FIELD_START_TIME], NULL, 10);
    return strchr("ZX", *fields[FIELD_STATE]) == NULL ||
           strtoull(fields[FIELD_THREADS], NULL, 10) > 1;
}

uint64_t kernel_own_faults(void)
{
    struct rusage usage = { 0 };

    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_minflt;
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

/*
 * The page map is the better witness: it shows other processes, and it tells a page of one's own
 * from the shared zero page and from one still shared after fork. mincore does neither.
 */
void residency_read(const struct residency *residency, uintptr_t start, size_t pages,
                    bool resident[])
{
    uint64_t entries[RESIDENCY_PAGES_MAX];
    unsigned char in_core[RESIDENCY_PAGES_MAX];
    size_t page_size = kernel_page_size();
    size_t length = pages * sizeof(entries[0]);

    if (residency->pagemap >= 0 &&
        read_at(residency->pagemap, entries, length, start / page_size * sizeof(entries[0])) ==
            (long)length) {
        for (size_t i = 0; i < pages; i++)
            resident[i] = (entries[i] & (PAGEMAP_EXCLUSIVE | PAGEMAP_SWAPPED)) != 0;
        return;
    }

    bool known = residency->is_own && mincore((void *)start, pages * page_size, in_core) == 0;
    for (size_t i = 0; i < pages; i++)
        resident[i] = known && (in_core[i] & 1) != 0;
}

void residency_close(const struct residency *residency)
{
    if (residency->pagemap >= 0)
        close_descriptor(residency->pagemap);
}

void kernel_nodes_of(pid_t pid, uintptr_t start, size_t pages, int nodes[])
{
    uintptr_t addresses[RESIDENCY_PAGES_MAX];

    for (size_t i = 0; i < pages; i++) {
        addresses[i] = start + i * kernel_page_size();
        nodes[i] = -1;
    }
    kernel_call(SYS_move_pages, pid, (long)pages, (long)addresses, 0, (long)nodes, 0);
}

uint64_t kernel_policy_nodes(uintptr_t address)
{
    enum { MOST_NODES = 1024 };
    uint64_t mask[MOST_NODES / 64] = { 0 };

    kernel_call(SYS_get_mempolicy, 0, (long)mask, MOST_NODES, (long)address, MPOL_F_ADDR, 0);
    return mask[0];
}

int kernel_last_node(void)
{
    char text[256];

    if (!read_small_file("/sys/devices/system/node/online", text, sizeof(text)))
        return 0;

    const char *last = text + strcspn(text, "\n");
    while (last > text && last[-1] >= '0' && last[-1] <= '9')
        last--;
    return (int)strtol(last, NULL, 10);
}

#include "harness/base/resources.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define USUAL_STACK (8 * MIB)
#define ENOUGH_LOCKED_MEMORY (4 * MIB)

/* Jobs come and go side by side, so a folder that was full a moment ago may have a little room. */
#define ENOUGH_SHARED_MEMORY MIB
enum { ENOUGH_SHARED_FILES = 128 };

static const struct limit {
    enum resource resource;
    __rlimit_resource_t number;
    const char *name;
    char option; /* Of the shell's ulimit. */
    bool in_bytes;
    uint64_t least; /* Below it, the loader or a worker is refused, which no job could report. */
} limits[] = {
    { RESOURCE_ADDRESS_SPACE, RLIMIT_AS, "address space", 'v', true, 256 * MIB },
    { RESOURCE_ADDRESS_SPACE, RLIMIT_DATA, "data size", 'd', true, 256 * MIB },
    { RESOURCE_LOCKED_MEMORY, RLIMIT_MEMLOCK, "locked memory", 'l', true, 0 },
    { RESOURCE_PROCESSES, RLIMIT_NPROC, "processes and threads", 'u', false, 0 },
    { RESOURCE_FILES, RLIMIT_NOFILE, "open files", 'n', false, 32 },
    { RESOURCE_FILE_SIZE, RLIMIT_FSIZE, "file size", 'f', true, MIB },
    { RESOURCE_PROCESSOR_TIME, RLIMIT_CPU, "seconds of processor time", 't', false, 0 },
    { RESOURCE_STACK, RLIMIT_STACK, "stack size", 's', true, 0 },
};

static uint64_t hard_limit(const struct limit *limit)
{
    struct rlimit values;

    return getrlimit(limit->number, &values) == 0 && values.rlim_max != RLIM_INFINITY
               ? values.rlim_max
               : UINT64_MAX;
}

/* Neither call can fail, since the hard limit stays as it is. */
static void set_soft_limit(__rlimit_resource_t number, rlim_t wanted)
{
    struct rlimit values = { 0 };

    getrlimit(number, &values);
    values.rlim_cur = MIN(wanted, values.rlim_max);
    setrlimit(number, &values);
}

void resources_raise_limits(void)
{
    for (const struct limit *limit = limits; limit < limits + COUNT_OF(limits); limit++)
        if (limit->resource != RESOURCE_STACK)
            set_soft_limit(limit->number, RLIM_INFINITY);
}

void resources_fix_stack(void)
{
    set_soft_limit(RLIMIT_STACK, USUAL_STACK);
}

/* NULL if the resource is unlimited. */
static const struct limit *lowest_limit(enum resource resource)
{
    const struct limit *lowest = NULL;

    for (const struct limit *limit = limits; limit < limits + COUNT_OF(limits); limit++)
        if (limit->resource == resource &&
            hard_limit(limit) < (lowest ? hard_limit(lowest) : UINT64_MAX))
            lowest = limit;
    return lowest;
}

uint64_t resource_limit(enum resource resource)
{
    const struct limit *limit = lowest_limit(resource);

    return limit ? hard_limit(limit) : UINT64_MAX;
}

enum resource resources_too_low(void)
{
    for (const struct limit *limit = limits; limit < limits + COUNT_OF(limits); limit++)
        if (hard_limit(limit) < limit->least)
            return limit->resource;
    return RESOURCE_NONE;
}

bool resources_allow_pinning(void)
{
    if (resource_limit(RESOURCE_LOCKED_MEMORY) >= ENOUGH_LOCKED_MEMORY)
        return true;

    void *sample = mmap(NULL, ENOUGH_LOCKED_MEMORY, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
    return sample != MAP_FAILED && munmap(sample, ENOUGH_LOCKED_MEMORY) == 0;
}

size_t resources_resident_bytes(pid_t process)
{
    char path[sizeof "/proc/-2147483648/statm"];
    char pages[128];

    snprintf(path, sizeof path, "/proc/%d/statm", process);
    file_read_start(path, pages, sizeof pages);
    return strtoul(pages + strcspn(pages, " "), NULL, 10) * (size_t)getpagesize();
}

uint64_t resources_memory_kills(void)
{
    char counters[16 * KIB];

    file_read_start("/proc/vmstat", counters, sizeof counters);
    return number_after(counters, "\noom_kill ");
}

/* libomp registers itself there. It dies on touching a file with no room, and aborts with none. */
static bool shared_memory_explains(int signal_number)
{
    struct statvfs room;

    if ((signal_number != SIGBUS && signal_number != SIGABRT) || statvfs("/dev/shm", &room) != 0)
        return false;
    if (signal_number == SIGBUS)
        return room.f_blocks > 0 && room.f_bavail * room.f_frsize < ENOUGH_SHARED_MEMORY;
    return room.f_files > 0 && room.f_favail < ENOUGH_SHARED_FILES;
}

enum resource resource_behind_signal(int number)
{
    if (number == SIGXFSZ && resource_limit(RESOURCE_FILE_SIZE) < UINT64_MAX)
        return RESOURCE_FILE_SIZE;
    if ((number == SIGXCPU || number == SIGKILL) &&
        resource_limit(RESOURCE_PROCESSOR_TIME) < UINT64_MAX)
        return RESOURCE_PROCESSOR_TIME;
    if (number == SIGSEGV && resource_limit(RESOURCE_STACK) < USUAL_STACK)
        return RESOURCE_STACK;
    return shared_memory_explains(number) ? RESOURCE_SHARED_MEMORY : RESOURCE_NONE;
}

enum resource resource_behind_error(int error)
{
    if (error == EMFILE || error == ENFILE)
        return RESOURCE_FILES;
    return error == ENOMEM ? RESOURCE_ADDRESS_SPACE : RESOURCE_PROCESSES;
}

char *resource_describe(enum resource resource)
{
    const struct limit *limit = lowest_limit(resource);
    struct text text = { 0 };

    if (resource == RESOURCE_SHARED_MEMORY)
        return xstrdup("/dev/shm is full: make room in it");
    if (resource == RESOURCE_MEMORY)
        return xstrdup("the kernel killed a job for lack of memory: ask the batch system for more, "
                       "or use fewer --jobs");
    if (limit == NULL && resource == RESOURCE_ADDRESS_SPACE)
        return xstrdup("the kernel refused memory: use a larger machine, or set "
                       "vm.overcommit_memory to 1");
    if (limit == NULL && resource == RESOURCE_PROCESSES)
        return xstrdup("the kernel refused a process or thread: raise the cgroup's pids.max");
    if (limit == NULL)
        return xstrdup("the kernel refused to lock memory: use a larger machine");

    text_printf(&text, "the limit on %s is ", limit->name);
    if (limit->in_bytes)
        text_add(&text, size_text(hard_limit(limit)).text);
    else
        text_printf(&text, "%" PRIu64, hard_limit(limit));
    text_printf(&text, ": raise the hard limit (ulimit -H -%c)%s", limit->option,
                resource == RESOURCE_PROCESSES ? ", or the cgroup's pids.max" : "");
    return text_take(&text);
}

/* The pretended kernel. A page that is really resident gets its node when it is first asked for. */
#include "suites/self/allocator/simulated/machine.h"

#include <assert.h>
#include <errno.h>
#include <linux/mempolicy.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

long __real_syscall(long number, ...);
int __real_madvise(void *start, size_t size, int advice);
long __wrap_syscall(long number, ...);
int __wrap_madvise(void *start, size_t size, int advice);
int __wrap_mlock(const void *start, size_t size);
int __wrap_munlock(const void *start, size_t size);
long __wrap_sysconf(int name);

enum { PAGES_MAX = 1 << 14, RANGES_MAX = 1 << 14 };

static struct machine *const machine = &simulated_machine;

static struct page {
    uintptr_t number;
    bool placed, locked;
    int node;
} pages[PAGES_MAX];

/* A later range overrides an earlier one. */
static struct range {
    uintptr_t first, last;
    struct page_policy policy;
} ranges[RANGES_MAX];
static size_t range_count;

static uintptr_t page_number(const void *address)
{
    return (uintptr_t)address / (size_t)getpagesize();
}

static uintptr_t last_page(const void *start, size_t size)
{
    assert(size > 0);
    return page_number((const char *)start + size - 1);
}

static bool starts_page(const void *address)
{
    return (uintptr_t)address % (size_t)getpagesize() == 0;
}

static struct page *page_at(uintptr_t number)
{
    size_t index = number % PAGES_MAX;

    for (size_t tried = 0; pages[index].number != 0 && pages[index].number != number; tried++) {
        assert(tried < PAGES_MAX);
        index = (index + 1) % PAGES_MAX;
    }
    pages[index].number = number;
    return &pages[index];
}

void kernel_set_policy(const void *start, size_t size, struct page_policy policy)
{
    assert(range_count < RANGES_MAX);
    ranges[range_count++] = (struct range){ page_number(start), last_page(start, size), policy };
}

struct page_policy kernel_policy_of(const void *address)
{
    for (size_t i = range_count; i-- > 0;)
        if (ranges[i].first <= page_number(address) && page_number(address) <= ranges[i].last)
            return ranges[i].policy;
    return (struct page_policy){ MPOL_DEFAULT, 0 };
}

int kernel_node_of(const void *address)
{
    const struct page *page = page_at(page_number(address));

    return page->placed ? page->node : NO_NODE;
}

bool kernel_is_locked(const void *address)
{
    return page_at(page_number(address))->locked;
}

static void drop(struct page *page)
{
    if (page->placed && page->node != 0)
        machine->room[page->node]++;
    page->placed = false;
}

static bool put(struct page *page, int node)
{
    assert(node >= 0 && node < SIMULATED_NODES);
    if (node != 0 && machine->room[node] == 0)
        return false;
    drop(page);
    machine->room[node] -= node != 0;
    page->placed = true;
    page->node = node;
    return true;
}

static int query(void *address)
{
    struct page *page = page_at(page_number(address));
    const uint64_t nodes = kernel_policy_of(address).nodes;
    unsigned char resident = 0;

    machine->pages_queried++;
    if (mincore(address, 1, &resident) != 0)
        abort(); /* move_pages was given no page. */
    if (!resident || machine->pages_swapped_out)
        return -ENOENT;
    if (!page->placed && (nodes == 0 || !put(page, __builtin_ctzll(nodes))))
        put(page, 0);
    return page->node;
}

static long move_pages(va_list arguments)
{
    const long process = va_arg(arguments, long);
    const size_t count = va_arg(arguments, size_t);
    void **addresses = va_arg(arguments, void **);
    const int *targets = va_arg(arguments, const int *);
    int *status = va_arg(arguments, int *);

    assert(process == 0);
    machine->move_calls += targets != NULL;
    for (size_t i = 0; i < count; i++) {
        if (targets != NULL)
            put(page_at(page_number(addresses[i])), targets[i]);
        /* A refused call leaves anything here. */
        status[i] = machine->move_pages_forbidden ? 0 : query(addresses[i]);
    }
    return machine->move_pages_forbidden ? -1 : 0;
}

static long get_mempolicy(va_list arguments)
{
    int *mode = va_arg(arguments, int *);
    uint64_t *mask = va_arg(arguments, uint64_t *);
    const unsigned long bits = va_arg(arguments, unsigned long);
    const void *address = va_arg(arguments, const void *);
    const unsigned long flags = va_arg(arguments, unsigned long);
    const struct page_policy policy = kernel_policy_of(address);

    assert((flags == MPOL_F_ADDR) == (address != NULL));
    for (size_t word = 0; word < bits / 64; word++)
        mask[word] = 0;
    *mode = policy.mode;
    *mask = flags == MPOL_F_MEMS_ALLOWED ? machine->allowed_nodes : policy.nodes;
    return 0;
}

static long mbind(va_list arguments)
{
    const void *start = va_arg(arguments, void *);
    const size_t size = va_arg(arguments, size_t);
    const int mode = (int)va_arg(arguments, long);
    const uint64_t *mask = va_arg(arguments, const uint64_t *);

    assert(starts_page(start) && (mode == MPOL_DEFAULT) == (*mask == 0));
    machine->mbind_calls++;
    if (machine->mbind_fails)
        return -1;
    kernel_set_policy(start, size, (struct page_policy){ mode, *mask });
    return 0;
}

static long getcpu(va_list arguments)
{
    (void)va_arg(arguments, void *);
    *va_arg(arguments, int *) = machine->callers_node;
    return 0;
}

/* The counters of a coverage build are mapped with this. */
static long pass_on(long number, va_list arguments)
{
    long words[6];

    for (size_t i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

long __wrap_syscall(long number, ...)
{
    va_list arguments;

    va_start(arguments, number);
    const long result = machine->numa_forbidden       ? -1
                        : number == SYS_move_pages    ? move_pages(arguments)
                        : number == SYS_get_mempolicy ? get_mempolicy(arguments)
                        : number == SYS_mbind         ? mbind(arguments)
                        : number == SYS_getcpu        ? getcpu(arguments)
                                                      : pass_on(number, arguments);
    va_end(arguments);
    return result;
}

int __wrap_madvise(void *start, size_t size, int advice)
{
    assert(starts_page(start));
    if (advice == MADV_DONTNEED && size / (size_t)getpagesize() < PAGES_MAX / 2)
        for (uintptr_t number = page_number(start); number <= last_page(start, size); number++)
            drop(page_at(number));
    return __real_madvise(start, size, advice);
}

static void set_locked(const void *start, size_t size, bool locked)
{
    if (size / (size_t)getpagesize() >= PAGES_MAX / 2)
        return;
    for (uintptr_t number = page_number(start); number <= last_page(start, size); number++) {
        machine->locked_pages += locked - page_at(number)->locked;
        page_at(number)->locked = locked;
    }
}

/* Like the real one, a failure may leave pages locked. */
int __wrap_mlock(const void *start, size_t size)
{
    set_locked(start, size, true);
    return machine->mlock_fails ? -1 : 0;
}

int __wrap_munlock(const void *start, size_t size)
{
    machine->unlock_calls++;
    set_locked(start, size, false);
    return 0;
}

long __wrap_sysconf(int name)
{
    assert(name == _SC_PHYS_PAGES);
    return machine->physical_pages;
}

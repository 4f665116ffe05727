/*
 * Shows the emulated HBW as a NUMA node of its own, one above the real ones. The kernel answers
 * for all other memory. libnuma makes its system calls through syscall(), so that is all we wrap.
 */
#include "harness/shim/capacity/capacity.h"
#include "harness/shim/core/kinds.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/standin/include/hbwmalloc.h"
#include "harness/shim/tracer/origin.h"
#include "harness/shim/tracer/requests.h"
#include "harness/shim/tracer/session.h"

#include <errno.h>
#include <limits.h>
#include <numa.h>
#include <numaif.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARGUMENTS = 6, MASK_BITS = sizeof(unsigned long) * CHAR_BIT };

static bool is_emulating(void)
{
    return session.process != NULL && session.emulates_node && shim_is_observing();
}

static long pass_on(long number, const long a[])
{
    return kernel_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static bool mask_has_hbw(const unsigned long *mask, long bits)
{
    int node = session.hbw_node;

    return mask != NULL && node < bits && (mask[node / MASK_BITS] >> (node % MASK_BITS) & 1) != 0;
}

/* A mask of 1 << enum page_state. A page that is in no HBW block counts as untouched. */
static unsigned states_in(struct range range)
{
    unsigned states = 0;
    struct page page;

    capacity_inspect(range);
    for (uintptr_t at = range.start & ~(kernel_page_size() - 1); at < range.start + range.size;
         at += kernel_page_size())
        states |= 1U << (capacity_page(at, &page) ? page.state : PAGE_UNTOUCHED);
    return states;
}

/* mbind(start, length, mode, mask, bits, flags) */
static long emulate_mbind(const long a[], const void *caller)
{
    static const struct request_type type = { "mbind", "the HBW node", true, false };
    struct range range = { (uintptr_t)a[0], (size_t)a[1] };
    int mode = (int)a[2] & 0xff;

    if (!mask_has_hbw((const unsigned long *)a[3], a[4]))
        return pass_on(SYS_mbind, a);
    if (range.start % kernel_page_size() != 0)
        return fail_with(EINVAL);

    struct record_site *site = requests_current_site();
    if (site == NULL && (site = site_of_call(&type, caller, a)) != NULL) {
        site->calls++;
        site->bytes += range.size;
    }
    session.process->reached_hbw = true;
    if (((unsigned)a[5] & MPOL_MF_STRICT) != 0 && (states_in(range) & 1U << PAGE_SPILLED) != 0)
        return fail_with(EIO);
    capacity_bind(range,
                  mode == MPOL_BIND         ? POLICY_BIND
                  : mode == MPOL_INTERLEAVE ? POLICY_INTERLEAVE
                                            : POLICY_PREFERRED,
                  site);
    return 0;
}

/* get_mempolicy(mode, mask, bits, address, flags) */
static long emulate_get_mempolicy(const long a[])
{
    static const int modes[] = {
        [POLICY_BIND] = MPOL_BIND,
        [POLICY_PREFERRED] = MPOL_PREFERRED,
        [POLICY_INTERLEAVE] = MPOL_INTERLEAVE,
        [POLICY_BIND_HUGE] = MPOL_BIND,
        [POLICY_PREFERRED_HUGE] = MPOL_PREFERRED,
    };
    int *mode = (int *)a[0];
    unsigned long *mask = (unsigned long *)a[1];
    uintptr_t address = (uintptr_t)a[3];
    struct page page;
    long result = pass_on(SYS_get_mempolicy, a);

    if (((unsigned)a[4] & MPOL_F_ADDR) == 0 || !capacity_page(address, &page) ||
        (result != 0 && errno == EINVAL))
        return result;

    if (mask != NULL) {
        if (session.hbw_node >= a[2] - 1)
            return fail_with(EINVAL);
        memset(mask, 0, (size_t)(a[2] - 1 + MASK_BITS - 1) / MASK_BITS * sizeof(*mask));
        mask[session.hbw_node / MASK_BITS] = 1UL << (session.hbw_node % MASK_BITS);
    }
    if (mode != NULL && ((unsigned)a[4] & MPOL_F_NODE) == 0) {
        *mode = modes[page.policy];
    } else if (mode != NULL) {
        capacity_inspect((struct range){ address, 1 });
        capacity_page(address, &page);
        *mode = page.state != PAGE_SPILLED ? session.hbw_node : result == 0 ? *mode : 0;
    }
    return 0;
}

static void inspect_pages(void *const pages[], size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        uintptr_t start = (uintptr_t)pages[first];

        while (end < count && (uintptr_t)pages[end] == start + (end - first) * kernel_page_size())
            end++;
        capacity_inspect((struct range){ start, (end - first - 1) * kernel_page_size() + 1 });
    }
}

static bool any_is_hbw(const int nodes[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == session.hbw_node)
            return true;
    }
    return false;
}

/* move_pages(pid, count, pages, nodes, status, flags). Only pages of HBW blocks can move in. */
static long emulate_move_pages(const long a[])
{
    size_t count = (size_t)a[1];
    void *const *pages = (void *const *)a[2];
    int *status = (int *)a[4];
    const int *targets = (const int *)a[3];
    struct page page;

    if (((pid_t)a[0] != 0 && (pid_t)a[0] != getpid()) ||
        (targets != NULL && !any_is_hbw(targets, count)))
        return pass_on(SYS_move_pages, a);

    /* Containers often forbid the call. We can still answer for our own node. */
    bool kernel_answered = kernel_call(SYS_move_pages, 0, a[1], a[2], 0, a[4], 0) == 0;
    if (!kernel_answered && errno != EPERM && errno != ENOSYS)
        return -1;

    inspect_pages(pages, count);
    for (size_t i = 0; i < count; i++) {
        bool is_ours = capacity_page((uintptr_t)pages[i], &page);

        if (!kernel_answered)
            status[i] = is_ours && page.state == PAGE_UNTOUCHED ? -ENOENT : 0;
        if (status[i] >= 0 && targets != NULL && targets[i] == session.hbw_node)
            status[i] = capacity_move_in((uintptr_t)pages[i]) ? session.hbw_node : -ENOMEM;
        else if (status[i] >= 0 && is_ours && page.state == PAGE_IN_HBW)
            status[i] = session.hbw_node;
    }
    return 0;
}

EXPORTED long syscall(long number, ...)
{
    long a[ARGUMENTS];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < ARGUMENTS; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);

    if ((number != SYS_mbind && number != SYS_get_mempolicy && number != SYS_move_pages) ||
        !is_emulating())
        return pass_on(number, a);

    shim_quiet_begin();
    long result = number == SYS_mbind           ? emulate_mbind(a, __builtin_return_address(0))
                  : number == SYS_get_mempolicy ? emulate_get_mempolicy(a)
                                                : emulate_move_pages(a);
    shim_quiet_end();
    return result;
}

/* A program may size a table by this. memkind and libnuma must go on seeing the real machine. */
static int with_hbw_node(int (*real)(void), const void *caller)
{
    return (real == NULL ? 0 : real()) + (is_emulating() && origin_is_programs_own(caller));
}

EXPORTED int numa_max_node(void)
{
    return with_hbw_node(NEXT(numa_max_node), __builtin_return_address(0));
}

EXPORTED int numa_num_configured_nodes(void)
{
    return with_hbw_node(NEXT(numa_num_configured_nodes), __builtin_return_address(0));
}

EXPORTED ssize_t memkind_get_capacity(memkind_t kind)
{
    __typeof__(&memkind_get_capacity) real = NEXT(memkind_get_capacity);
    ssize_t capacity = real == NULL ? -1 : real(kind);

    if (capacity > 0 && is_emulating() && kind_memory(kind_of(kind)) == MEMORY_HBW &&
        session.record->capacity <= SSIZE_MAX)
        return (ssize_t)session.record->capacity;
    return capacity;
}

/* memkind's own takes the real node 0 for HBW, as it was told to. */
EXPORTED int hbw_verify_memory_region(void *address, size_t size, int flags)
{
    __typeof__(&hbw_verify_memory_region) real = NEXT(hbw_verify_memory_region);
    struct range range = { (uintptr_t)address, size };

    if (!is_emulating())
        return real == NULL ? ENOSYS : real(address, size, flags);
    if (address == NULL || size == 0 || (flags & ~HBW_TOUCH_PAGES) != 0)
        return EINVAL;

    for (size_t at = 0; (flags & HBW_TOUCH_PAGES) != 0 && at < size;
         at += kernel_page_size() - (range.start + at) % kernel_page_size())
        ((volatile char *)address)[at] = ((volatile char *)address)[at];

    shim_quiet_begin();
    bool is_outside = states_in(range) != 1U << PAGE_IN_HBW;
    shim_quiet_end();
    return is_outside ? -1 : 0;
}

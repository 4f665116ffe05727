#include "harness/shim/core/faults.h"

#include "harness/shared/random.h"
#include "harness/shim/core/atomic.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#define FIU_ENABLE
#include <fiu-control.h>
#include <fiu.h>

enum { COUNTER_STRIPES = 8 };

struct armed_fault {
    struct fault fault;
    _Atomic uint64_t calls;
};

static struct armed_fault armed[FAULTS_ARMED_MAX];
static atomic_size_t armed_count;

/* For each point, a bit for each fault that covers it. With none, libfiu is not even asked. */
static _Atomic uint64_t covering[POINT_COUNT];

static struct {
    _Alignas(CACHE_LINE) _Atomic uint64_t calls[POINT_COUNT];
} stripes[COUNTER_STRIPES];
static _Atomic uint64_t failures[POINT_COUNT];

static PER_THREAD enum point last_failed_point;
static PER_THREAD const void *last_failed_caller;

/* A fork while a thread is in libfiu would leave libfiu's lock held in the child. */
static atomic_uint threads_in_libfiu;
static atomic_uint forks_under_way;

static void before_fork(void)
{
    forks_under_way++;
    while (threads_in_libfiu > 0)
        sched_yield();
}

static void after_fork_in_parent(void)
{
    forks_under_way--;
}

static void after_fork_in_child(void)
{
    forks_under_way = 0;
    threads_in_libfiu = 0;
}

SHIM_STARTER(keep_forks_out_of_libfiu, START_CORE)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool is_due(const struct fault *fault, uint64_t call)
{
    if (fault->when == FAULT_AT_CALL)
        return call == fault->call;
    if (fault->when == FAULT_FROM_CALL)
        return call >= fault->call;

    /* libfiu's own generator is shared and unlocked, so it would not repeat. */
    struct random random = { random_mix(fault->seed) ^ random_mix(call) };
    return (double)(random_next(&random) >> 11) * 0x1p-53 < fault->chance;
}

static bool count_and_decide(uint64_t faults)
{
    bool due = false;

    for (; faults != 0; faults &= faults - 1) {
        struct armed_fault *one = &armed[__builtin_ctzll(faults)];

        if (is_due(&one->fault, ++one->calls))
            due = true;
    }
    return due;
}

static int decide_for_libfiu(const char *name, int *number, void **information, unsigned *flags)
{
    const _Atomic uint64_t *faults = *information;

    (void)name;
    (void)number;
    (void)flags;
    return count_and_decide(*faults);
}

static bool ask_libfiu(enum point point)
{
    const int saved_errno = errno;

    shim_quiet_begin();
    threads_in_libfiu++;
    const bool due = forks_under_way > 0 ? count_and_decide(covering[point])
                                         : NEXT(fiu_fail)(point_name(point)) != 0;
    threads_in_libfiu--;
    shim_quiet_end();
    errno = saved_errno;
    return due;
}

void fault_note_failure(enum point point, const void *caller)
{
    failures[point]++;
    last_failed_point = point;
    last_failed_caller = caller;
}

bool fault_fires(enum point point, const void *caller)
{
    counter_add(&stripes[shim_thread_number() % COUNTER_STRIPES].calls[point], 1);
    if (atomic_load_explicit(&covering[point], memory_order_acquire) == 0)
        return false;
    if (loader_contains(caller) || !ask_libfiu(point))
        return false;
    fault_note_failure(point, caller);
    return true;
}

bool fault_prepare(void)
{
    /* Asking once looks fiu_fail up now, and not inside some malloc. */
    return NEXT(fiu_init) != NULL && NEXT(fiu_init)(0) == 0 && !ask_libfiu(POINT_NONE);
}

static bool cover(enum point point, size_t slot)
{
    if (covering[point] == 0 &&
        NEXT(fiu_enable_external)(point_name(point), 1, (void *)&covering[point], 0,
                                  decide_for_libfiu) != 0)
        return false;
    covering[point] |= UINT64_C(1) << slot;
    return true;
}

bool fault_arm(const struct fault *fault)
{
    if (memchr(fault->pattern, '\0', sizeof(fault->pattern)) == NULL ||
        !point_pattern_is_known(fault->pattern))
        return false;

    const size_t slot = armed_count++;
    if (slot >= FAULTS_ARMED_MAX)
        return false;
    armed[slot].fault = *fault;
    armed[slot].calls = 0;

    shim_quiet_begin();
    bool done = fault_prepare();
    for (enum point point = 0; done && point < POINT_COUNT; point++)
        done = !point_matches(point, fault->pattern) || cover(point, slot);
    shim_quiet_end();
    return done;
}

void fault_disarm_all(void)
{
    shim_quiet_begin();
    for (enum point point = 0; point < POINT_COUNT; point++)
        if (atomic_exchange(&covering[point], 0) != 0)
            NEXT(fiu_disable)(point_name(point));
    armed_count = 0;
    shim_quiet_end();
}

uint64_t fault_calls(const char *pattern)
{
    uint64_t sum = 0;

    for (enum point point = 0; point < POINT_COUNT; point++) {
        uint64_t calls = 0;

        for (size_t stripe = 0; stripe < COUNTER_STRIPES; stripe++)
            calls += stripes[stripe].calls[point];
        if (calls > 0 && point_matches(point, pattern))
            sum += calls;
    }
    return sum;
}

uint64_t fault_failures(const char *pattern)
{
    uint64_t sum = 0;

    for (enum point point = 0; point < POINT_COUNT; point++)
        if (failures[point] > 0 && point_matches(point, pattern))
            sum += failures[point];
    return sum;
}

const char *fault_last_failure(const void **caller)
{
    if (caller != NULL)
        *caller = last_failed_caller;
    return last_failed_point == POINT_NONE ? NULL : point_name(last_failed_point);
}

/* The reference marks its pool with this call. Other names are a program's own business. */
EXPORTED int fiu_fail(const char *name)
{
    if (strcmp(name, point_name(POINT_POOL)) != 0)
        return NEXT(fiu_fail) != NULL ? NEXT(fiu_fail)(name) : 0;
    return shim_is_observing() && fault_fires(POINT_POOL, __builtin_return_address(0));
}

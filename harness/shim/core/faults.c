#include "harness/shim/core/faults.h"

#include "harness/shared/random.h"
#include "harness/shim/core/atomic.h"
#include "harness/shim/core/libfiu.h"
#include "harness/shim/core/modules.h"
#include "harness/shim/core/shim.h"

#include <string.h>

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
static _Atomic uint64_t *shared_count;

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

bool fault_decide(enum point point)
{
    bool due = false;

    for (uint64_t faults = covering[point]; faults != 0; faults &= faults - 1) {
        struct armed_fault *one = &armed[__builtin_ctzll(faults)];

        if (is_due(&one->fault, ++one->calls))
            due = true;
    }
    return due;
}

void fault_note_failure(enum point point)
{
    failures[point]++;
    if (shared_count != NULL)
        ++*shared_count;
}

void fault_count_failures_in(_Atomic uint64_t *count)
{
    shared_count = count;
}

/* Threads take the stripes in turn, so that they seldom count on the same cache line. */
static size_t own_stripe(void)
{
    static _Atomic uint32_t threads;
    static PER_THREAD uint32_t number;

    if (number == 0)
        number = ++threads;
    return number % COUNTER_STRIPES;
}

bool fault_fires(enum point point, const void *caller)
{
    if (!shim_is_observing())
        return false;
    counter_add(&stripes[own_stripe()].calls[point], 1);
    if (atomic_load_explicit(&covering[point], memory_order_acquire) == 0)
        return false;
    if (loader_contains(caller) || !libfiu_fails(point))
        return false;
    fault_note_failure(point);
    return true;
}

static bool cover(enum point point, size_t slot)
{
    if (covering[point] == 0 && !libfiu_enable(point))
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
    bool done = libfiu_prepare();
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
            libfiu_disable(point);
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

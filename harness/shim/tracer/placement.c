/* libnuma, memkind and hwloc make these calls through syscall(), so that is all we wrap. */
#include "harness/shim/tracer/placement.h"

#include "harness/shared/record/policy.h"
#include "harness/shim/capacity/affinity.h"
#include "harness/shim/capacity/capacity.h"
#include "harness/shim/capacity/migration.h"
#include "harness/shim/capacity/remapping.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/capacity/transaction.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"
#include "harness/shim/tracer/labels.h"
#include "harness/shim/tracer/requests.h"
#include "harness/shim/tracer/session.h"

#include <numaif.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARGUMENTS = 6 };

/* memkind calls our wrappers under a lock as it starts. A look-up then could call it again. */
SHIM_STARTER(find_the_kernel, START_KERNEL)
{
    shim_thread.looking_up++;
    kernel_call(SYS_getpid, 0, 0, 0, 0, 0, 0);
    shim_thread.looking_up--;
}

static long pass_on(long number, const long a[])
{
    return kernel_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static struct user_mask mask_of(long words, long limit)
{
    return (struct user_mask){ (unsigned long *)words, (unsigned long)limit };
}

static struct range range_of(const long a[])
{
    return (struct range){ (uintptr_t)a[0], (size_t)a[1] };
}

static struct page_list list_of(const long a[])
{
    return (struct page_list){ (size_t)a[1], (void *const *)a[2], (const int *)a[3], (int *)a[4] };
}

static long emulate(long number, const long a[])
{
    switch (number) {
    case SYS_set_mempolicy:
        return model_set_mempolicy((int)a[0], mask_of(a[1], a[2]));
    case SYS_get_mempolicy:
        return model_get_mempolicy((int *)a[0], mask_of(a[1], a[2]), (uintptr_t)a[3],
                                   (unsigned)a[4]);
    case SYS_mbind:
        return model_mbind(range_of(a), (int)a[2], mask_of(a[3], a[4]), (unsigned)a[5]);
    case SYS_move_pages:
        return model_move_pages((pid_t)a[0], list_of(a), (unsigned)a[5]);
    default:
        return model_migrate_pages((pid_t)a[0], mask_of(a[2], a[1]), mask_of(a[3], a[1]));
    }
}

/* A real kernel decides. The model keeps the policies too, to tell what has spilled. */
static long accompany(long number, const long a[])
{
    const long result = pass_on(number, a);
    const int error = result < 0 ? errno : 0;
    const struct page_list list = list_of(a);

    if (number == SYS_set_mempolicy && error == 0) {
        emulate(number, a);
    } else if (number == SYS_mbind && (error == 0 || error == EIO)) {
        if (error == 0)
            model_mbind(range_of(a), (int)a[2], mask_of(a[3], a[4]), 0);
        if (((unsigned)a[5] & (MPOL_MF_MOVE | MPOL_MF_MOVE_ALL)) != 0)
            look_for_moves(&own, range_of(a));
    } else if (number == SYS_move_pages && list.targets != NULL && error != EFAULT) {
        migration_catch_up((pid_t)a[0], &list);
    } else if (number == SYS_migrate_pages) {
        migration_catch_up((pid_t)a[0], NULL);
    }
    return error != 0 ? -error : result;
}

/* libc frees its heap by calls of its own, which have to be heard once that heap is followed. */
static void follow_heap(void)
{
    system_hear_inside_libc();
    if (own.process->is_followed_whole)
        labels_start();
}

static void name_bound_range(const long a[], const void *caller)
{
    static const struct request_type type = { "mbind", "", false, false };
    struct record_site *site = requests_current_site();

    if (site == NULL && labels_name_range(range_of(a)))
        return;
    if (site == NULL && (site = site_of_call(&type, caller, a)) != NULL)
        site->bytes += range_of(a).size;
    capacity_name(range_of(a), site);
}

static long call_on_policy(long number, const long a[], const void *caller)
{
    const bool is_programs = shim_is_observing();
    const bool only_asks = number == SYS_get_mempolicy || (number == SYS_move_pages && a[3] == 0);

    if (!transaction_begin())
        return pass_on(number, a) < 0 ? -errno : 0;
    shim_quiet_begin();
    const long result = session.run->is_real ? accompany(number, a) : emulate(number, a);
    const bool is_holder = own.process->is_holder;
    transaction_end();

    if (is_programs && is_holder && !only_asks)
        follow_heap();
    if (is_programs && number == SYS_mbind && result == 0 && (int)a[2] != MODE_DEFAULT)
        name_bound_range(a, caller);
    shim_quiet_end();
    return result;
}

static bool is_for_model(long number)
{
    if (number != SYS_set_mempolicy && number != SYS_get_mempolicy && number != SYS_mbind &&
        number != SYS_move_pages && number != SYS_migrate_pages)
        return false;
    shim_start_early();
    return session.process != NULL &&
           (session.record->shape.hbw != 0 || session.record->shape.invents_processors);
}

EXPORTED long syscall(long number, ...)
{
    long a[ARGUMENTS];
    va_list arguments;
    long result;

    va_start(arguments, number);
    for (size_t i = 0; i < ARGUMENTS; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);

    if (number == SYS_sched_setaffinity)
        result = affinity_set((pid_t)a[0], (unsigned)a[1], (const void *)a[2]);
    else if (number == SYS_sched_getaffinity)
        result = affinity_get((pid_t)a[0], (unsigned)a[1], (void *)a[2]);
    else if (number == SYS_getcpu)
        result = affinity_locate((unsigned *)a[0], (unsigned *)a[1]);
    else if (is_for_model(number))
        result = call_on_policy(number, a, __builtin_return_address(0));
    else
        return pass_on(number, a);
    return result < 0 ? fail_with((int)-result) : result;
}

void placement_start(void)
{
    remapping_start();
    if (!transaction_begin())
        return;

    const struct record_thread *thread = thread_own();
    const bool may_reach_hbw =
        !policy_acts_as_default(&own.record->shape, &own.record->policies[thread->policy]) ||
        node_is_hbw(own.record, thread->home);
    if (may_reach_hbw)
        threads_follow_whole();
    transaction_end();
    if (may_reach_hbw)
        follow_heap();
}

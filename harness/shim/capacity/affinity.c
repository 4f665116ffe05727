#include "harness/shim/capacity/affinity.h"

#include "harness/shared/macros.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/capacity/transaction.h"
#include "harness/shim/core/shim.h"

#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

static bool is_inventing(void)
{
    shim_start_early();
    return own.process != NULL && own.record->shape.invents_processors;
}

static struct processor_set all_processors(const struct shape *shape)
{
    struct processor_set all = { 0 };

    EACH_NODE (node, shape->nodes) {
        for (size_t i = 0; i < COUNT_OF(all.words); i++)
            all.words[i] |= shape->node[node].processors.words[i];
    }
    return all;
}

/* The size of a mask that holds them all. */
static size_t bytes_of(const struct processor_set *set)
{
    size_t words = COUNT_OF(set->words);

    while (words > 0 && set->words[words - 1] == 0)
        words--;
    return words * sizeof(set->words[0]);
}

static struct processor_set existing_in(size_t size, const void *mask)
{
    const struct processor_set all = all_processors(&own.record->shape);
    struct processor_set set = { 0 };

    memcpy(&set, mask, MIN(size, sizeof(set)));
    for (size_t i = 0; i < COUNT_OF(set.words); i++)
        set.words[i] &= all.words[i];
    return set;
}

static long ask_kernel(long number, pid_t id, size_t size, const void *mask)
{
    const int saved_errno = errno;
    const long result = kernel_call(number, id, (long)size, (long)mask, 0, 0, 0);
    const int error = errno;

    errno = saved_errno;
    return result < 0 ? -error : result;
}

struct processor_set affinity_at_start(const struct shape *shape)
{
    struct processor_set allowed = all_processors(shape);

    if (!shape->invents_processors)
        ask_kernel(SYS_sched_getaffinity, 0, sizeof(allowed), &allowed);
    return allowed;
}

/* The thread is named by its handle if there is one, or else by its id. */
static void note_processors(const pthread_t *handle, pid_t id, const struct processor_set *allowed)
{
    struct holder holder = own;

    if (bytes_of(allowed) == 0 || !transaction_begin())
        return;

    struct record_thread *thread =
        handle ? thread_find_by_handle(*handle) : thread_find(id, &holder);
    if (thread != NULL)
        thread_set_processors(&holder, thread, allowed);
    transaction_end();
    threads_hear_heap();
}

static long set_invented(const pthread_t *handle, pid_t id, size_t size, const void *mask)
{
    if (mask == NULL)
        return -EFAULT;

    const struct processor_set allowed = existing_in(size, mask);
    note_processors(handle, id, &allowed);
    return bytes_of(&allowed) > 0 ? 0 : -EINVAL;
}

static long get_invented(const pthread_t *handle, pid_t id, size_t size, void *mask)
{
    struct processor_set allowed = all_processors(&own.record->shape);
    const size_t needed = bytes_of(&allowed);
    struct holder holder;

    if (size < needed || size % sizeof(long) != 0)
        return -EINVAL;
    if (mask == NULL)
        return -EFAULT;
    if (transaction_begin()) {
        const struct record_thread *thread =
            handle ? thread_find_by_handle(*handle) : thread_find(id, &holder);

        if (thread != NULL)
            allowed = thread->allowed;
        transaction_end();
    }
    memcpy(mask, &allowed, needed);
    return (long)needed;
}

static bool is_missing(pid_t id)
{
    struct processor_set real = { 0 };

    return id != 0 && ask_kernel(SYS_sched_getaffinity, id, sizeof(real), &real) == -ESRCH;
}

long affinity_set(pid_t id, size_t size, const void *mask)
{
    if (is_inventing())
        return is_missing(id) ? -ESRCH : set_invented(NULL, id, size, mask);

    const long result = ask_kernel(SYS_sched_setaffinity, id, size, mask);
    if (result == 0 && own.process != NULL)
        set_invented(NULL, id, size, mask);
    return result;
}

long affinity_get(pid_t id, size_t size, void *mask)
{
    if (!is_inventing())
        return ask_kernel(SYS_sched_getaffinity, id, size, mask);
    return is_missing(id) ? -ESRCH : get_invented(NULL, id, size, mask);
}

/* It takes no lock: memkind asks at every call, and a thread that is moved may be anywhere. */
long affinity_locate(unsigned *processor, unsigned *node)
{
    if (!is_inventing())
        return kernel_call(SYS_getcpu, (long)processor, (long)node, 0, 0, 0, 0) == 0 ? 0 : -errno;

    const struct record_thread *thread = thread_own();
    if (processor != NULL)
        *processor = thread->processor;
    if (node != NULL)
        *node = thread->home;
    return 0;
}

void affinity_put_in(const pthread_attr_t *attributes, const struct processor_set *set)
{
    if (!own.record->shape.invents_processors)
        return;
    shim_quiet_begin();
    pthread_attr_setaffinity_np((pthread_attr_t *)(uintptr_t)attributes, set ? sizeof(*set) : 0,
                                (const cpu_set_t *)(set ? set : &(struct processor_set){ 0 }));
    shim_quiet_end();
}

/* Attributes that name no processors read as naming every one. */
bool affinity_take_from(const pthread_attr_t *attributes, struct processor_set *allowed)
{
    struct processor_set named;

    if (attributes == NULL ||
        pthread_attr_getaffinity_np(attributes, sizeof(named), (cpu_set_t *)&named) != 0 ||
        processor_is_in(&named, PROCESSORS_MAX - 1))
        return false;
    *allowed = existing_in(sizeof(named), &named);
    if (bytes_of(allowed) > 0)
        affinity_put_in(attributes, NULL);
    return bytes_of(allowed) > 0;
}

/* libc clears what the kernel leaves of the mask. */
static long clear_rest(long filled, size_t size, cpu_set_t *mask)
{
    if (filled >= 0)
        memset((char *)mask + filled, 0, size - (size_t)filled);
    return MIN(filled, 0);
}

static int as_libc_does(long result)
{
    return result < 0 ? fail_with((int)-result) : 0;
}

EXPORTED int sched_setaffinity(pid_t id, size_t size, const cpu_set_t *mask)
{
    return as_libc_does(affinity_set(id, size, mask));
}

EXPORTED int sched_getaffinity(pid_t id, size_t size, cpu_set_t *mask)
{
    return as_libc_does(clear_rest(affinity_get(id, size, mask), size, mask));
}

EXPORTED int pthread_setaffinity_np(pthread_t handle, size_t size, const cpu_set_t *mask)
{
    if (is_inventing())
        return (int)-set_invented(&handle, 0, size, mask);

    const int error = NEXT(pthread_setaffinity_np)(handle, size, mask);
    if (error == 0 && own.process != NULL)
        set_invented(&handle, 0, size, mask);
    return error;
}

EXPORTED int pthread_getaffinity_np(pthread_t handle, size_t size, cpu_set_t *mask)
{
    if (!is_inventing())
        return NEXT(pthread_getaffinity_np)(handle, size, mask);
    return (int)-clear_rest(get_invented(&handle, 0, size, mask), size, mask);
}

EXPORTED int sched_getcpu(void)
{
    return is_inventing() ? thread_own()->processor : NEXT(sched_getcpu)();
}

/* NOLINTNEXTLINE(readability-redundant-declaration): glibc declares it only from 2.29. */
int getcpu(unsigned *processor, unsigned *node);

EXPORTED int getcpu(unsigned *processor, unsigned *node)
{
    return as_libc_does(affinity_locate(processor, node));
}

#include "harness/shim/capacity/threads.h"

#include "harness/shared/record/holders.h"
#include "harness/shared/record/policy.h"
#include "harness/shared/record/writers.h"
#include "harness/shared/thread_id.h"
#include "harness/shim/capacity/affinity.h"
#include "harness/shim/capacity/transaction.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <errno.h>
#include <signal.h>
#include <threads.h>

static PER_THREAD struct record_thread *current;
static pthread_key_t ending;

static struct record_thread *main_thread_of(const struct holder *holder)
{
    struct record_thread *thread = writer_find(holder, holder->process->pid);

    return thread != NULL ? thread : record_at(holder->record, holder->process->threads);
}

static void become(struct record_thread *thread)
{
    current = thread;
    thread->id = kernel_thread_id();
    thread->handle = (uintptr_t)pthread_self();
}

/* One that we did not see start, or that is ending, goes by the main thread. */
struct record_thread *thread_own(void)
{
    return current != NULL ? current : main_thread_of(&own);
}

struct record_thread *thread_find(pid_t id, struct holder *holder)
{
    *holder = own;
    if (id == 0)
        return thread_own();
    RECORD_EACH (struct record_process, process, own.record, own.record->processes, next) {
        holder->process = process;

        struct record_thread *thread = process->ended ? NULL : writer_find(holder, id);
        if (thread != NULL)
            return thread;
    }
    return NULL;
}

struct record_thread *thread_find_by_handle(pthread_t handle)
{
    RECORD_EACH (struct record_thread, thread, own.record, own.process->threads, next) {
        if (thread->handle == (uintptr_t)handle)
            return thread;
    }
    return NULL;
}

void threads_follow_whole(void)
{
    transaction_join();
    if (own.process->is_followed_whole)
        return;
    own.process->is_followed_whole = true;
    transaction_look(THOROUGHLY);
}

void threads_hear_heap(void)
{
    if (own.process->is_followed_whole)
        system_hear_inside_libc();
}

void thread_set_policy(uint16_t policy)
{
    if (policy == thread_own()->policy)
        return;
    if (own.process->is_holder)
        transaction_look(IF_FAULTED);
    if (!policy_acts_as_default(&own.record->shape, &own.record->policies[policy]))
        threads_follow_whole();
    thread_own()->policy = policy;
    thread_own()->has_changed = true;
    writers_compare(&own);
}

static void move_to(struct record_thread *thread, const struct processor_set *allowed)
{
    thread->allowed = *allowed;
    if (!processor_is_in(allowed, thread->processor)) {
        thread->processor = 0;
        while (thread->processor + 1 < PROCESSORS_MAX &&
               !processor_is_in(allowed, thread->processor))
            thread->processor++;
    }
    thread->home = (uint8_t)node_of_processor(&own.record->shape, thread->processor);
}

void thread_set_processors(const struct holder *holder, struct record_thread *thread,
                           const struct processor_set *allowed)
{
    struct record_thread moved = *thread;

    move_to(&moved, allowed);
    const bool leaves_node = moved.home != thread->home && holder->process == own.process;
    if (leaves_node) {
        if (own.process->is_holder)
            transaction_look(IF_FAULTED);
        /* Nothing else would tell later on which socket a page was written. */
        if (own.record->shape.invents_processors)
            threads_follow_whole();
    }
    thread->has_changed |= moved.home != thread->home;
    move_to(thread, allowed);
    writers_compare(holder);
}

/* A child of vfork must not act for its parent. */
static void catch_up(void)
{
    if (own.process != NULL && own.process->pid == getpid() && transaction_begin_if_holder()) {
        transaction_look(IF_FAULTED);
        transaction_end();
    }
}

/* Once a relative is dead, nothing tells which of the pages that we shared with it were copied. */
EXPORTED int kill(pid_t pid, int signal_number)
{
    if (signal_number != 0 && own.process != NULL && own.process->family != 0)
        catch_up();
    return NEXT(kill)(pid, signal_number);
}

void threads_before_new_image(void)
{
    if (own.process != NULL && current != NULL)
        own.process->starter = current->id;
    catch_up(); /* One that is to be killed starts nothing more. */
}

/* If the start passed no wrapper, the main thread stands in. */
static const struct record_thread *starter_of(const struct holder *holder)
{
    const pid_t id = atomic_exchange(&holder->process->starter, 0);
    const struct record_thread *thread = id != 0 ? writer_find(holder, id) : NULL;

    return thread != NULL ? thread : main_thread_of(holder);
}

static const struct record_thread *forerunner(void)
{
    const pid_t parent = getppid();
    struct holder of_parent = { own.record, NULL };

    RECORD_EACH (struct record_process, process, own.record, own.record->processes, next) {
        const struct holder holder = { own.record, process };

        if (process == own.process || process->threads == 0)
            continue;
        if (process->pid == own.process->pid && process->started == own.process->started)
            return starter_of(&holder);
        if (process->pid == parent && of_parent.process == NULL)
            of_parent = holder;
    }
    return of_parent.process != NULL ? starter_of(&of_parent) : NULL;
}

static void at_thread_end(void *thread)
{
    if (thread != current || !transaction_begin())
        return;
    if (own.process->threads_differ && own.process->is_holder)
        transaction_look(IF_FAULTED);
    writer_remove(&own, current);
    current = NULL;
    transaction_end();
}

bool threads_start(void)
{
    const struct shape *shape = &own.record->shape;
    struct record_thread first = { 0 };

    if (pthread_key_create(&ending, at_thread_end) != 0 || !transaction_begin())
        return false;

    const struct record_thread *model = forerunner();
    if (model != NULL)
        first = *model;
    if (model == NULL || !shape->invents_processors) {
        const struct processor_set allowed = affinity_at_start(shape);

        move_to(&first, &allowed);
    }

    struct record_thread *thread = writer_add(&own, &first);
    if (thread != NULL)
        become(thread);
    transaction_end();
    return thread != NULL;
}

void threads_in_child(void)
{
    struct record_thread *thread = record_at(own.record, own.process->threads);

    if (thread != NULL)
        become(thread);
    else
        own.process->ended = true; /* The record is full, which the report says. */
}

static void *run_thread(void *argument)
{
    struct record_thread *thread = argument;

    record_lock(own.record);
    become(thread);
    record_unlock(own.record);
    shim_quiet_begin();
    pthread_setspecific(ending, thread);
    shim_quiet_end();
    return thread->start(thread->argument);
}

static struct record_thread *add_thread(const struct processor_set *allowed)
{
    if (!transaction_begin())
        return NULL;

    struct record_thread *thread = writer_add(&own, thread_own());
    if (thread != NULL && allowed != NULL)
        thread_set_processors(&own, thread, allowed);
    transaction_end();
    threads_hear_heap();
    return thread;
}

EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*start)(void *), void *argument)
{
    struct processor_set allowed;

    shim_start_early();
    if (own.process == NULL)
        return NEXT(pthread_create)(handle, attributes, start, argument);

    const bool is_pinned = affinity_take_from(attributes, &allowed);
    struct record_thread *thread = add_thread(is_pinned ? &allowed : NULL);
    if (thread != NULL) {
        thread->start = start;
        thread->argument = argument;
    }

    const int error = thread != NULL ? NEXT(pthread_create)(handle, attributes, run_thread, thread)
                                     : NEXT(pthread_create)(handle, attributes, start, argument);
    if (is_pinned)
        affinity_put_in(attributes, &allowed);
    if (thread != NULL && transaction_begin()) {
        if (error != 0)
            writer_remove(&own, thread);
        else if (thread->id == 0)
            thread->handle = (uintptr_t)*handle;
        transaction_end();
    }
    return error;
}

/* The C library's own would go past pthread_create. Both kinds of thread are the same there. */
EXPORTED int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
    const int error =
        pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))start, argument);

    return error == 0 ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

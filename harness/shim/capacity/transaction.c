#include "harness/shim/capacity/transaction.h"

#include "harness/shared/record/holders.h"
#include "harness/shim/core/shim.h"

#include <signal.h>

enum {
    /* Asking the kernel anything costs more than a small allocation, so most of those do not. */
    PAGES_PER_LOOK = 16,
    MOST_CALLS_PER_LOOK = 1024,
    FAULTS_PER_LOOK_AT_OTHER = 64,
};

struct holder own;

/* Changed under the lock. */
static uint64_t pages_since_look;
static uint64_t faults_at_look_at_others;
static unsigned calls_per_look = 1;
static int saved_errno;

/* Threads may lose each other's updates, which only moves a look. */
static _Atomic unsigned calls_to_look;
static _Atomic bool holds_pages;

static void die_of(int signal_number)
{
    sigset_t only;

    raise(signal_number);

    /* A fault cannot be blocked or ignored, and comes again if its handler returns. */
    signal(signal_number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
}

void transaction_start_process(struct record *record, struct record_process *process)
{
    own = (struct holder){ record, process };
    holds_pages = false;
    faults_at_look_at_others = 0;
}

bool transaction_begin(void)
{
    const int callers_errno = errno;

    /* A signal handler may map memory while its thread has the lock. */
    if (own.process == NULL || !record_lock(own.record))
        return false;
    saved_errno = callers_errno;
    if (!own.process->ended)
        return true;
    record_unlock(own.record);
    return false;
}

bool transaction_begin_if_holder(void)
{
    return holds_pages && transaction_begin();
}

void transaction_end(void)
{
    const struct due_signal signal = findings_settle(own.record);
    const bool is_for_us = signal.process == own.process->pid;

    if (!is_for_us)
        signal_send(signal);
    errno = saved_errno;
    record_unlock(own.record);
    if (is_for_us && signal.number == SIGSTOP)
        raise(SIGSTOP);
    if (is_for_us && own.process->ended)
        die_of(own.process->signal);
}

void transaction_join(void)
{
    holder_join(&own);
    holds_pages = true;
}

bool transaction_is_fatal(void)
{
    return own.record->findings.victim == record_ref_of(own.record, own.process);
}

/* Others may have written to their memory, or died, without making any call that we see. */
static bool others_matter(uint64_t faults)
{
    const uint64_t others = own.record->holder_count - own.process->is_holder;
    const uint64_t unseen = unseen_faults(own.process, faults);

    return others > 0 && (unseen * kernel_page_size() > account_least_room(own.record) ||
                          faults - faults_at_look_at_others >= others * FAULTS_PER_LOOK_AT_OTHER);
}

void transaction_look(enum effort effort)
{
    const uint64_t faults = kernel_own_faults();

    if (effort == THOROUGHLY || others_matter(faults)) {
        faults_at_look_at_others = faults;
        look_at_others(own.record, own.process, effort == THOROUGHLY ? IF_FAULTED : effort);
    }
    if (look_at(&own, faults, effort) || pages_since_look >= PAGES_PER_LOOK)
        calls_per_look = 1;
    else if (calls_per_look < MOST_CALLS_PER_LOOK)
        calls_per_look *= 2;
    pages_since_look = 0;
    atomic_store_explicit(&calls_to_look, calls_per_look, memory_order_relaxed);
    if (own.record->findings.changed) /* The level before a drop belongs in the timeline too. */
        account_sample(own.record);
}

static bool look_is_due(void)
{
    unsigned calls = atomic_load_explicit(&calls_to_look, memory_order_relaxed);

    if (calls <= 1)
        return true;
    atomic_store_explicit(&calls_to_look, calls - 1, memory_order_relaxed);
    return false;
}

bool transaction_begin_if_due(void)
{
    return holds_pages && look_is_due() && transaction_begin();
}

void transaction_look_before(uint64_t pages)
{
    pages_since_look += pages;
    if (pages_since_look >= PAGES_PER_LOOK || look_is_due())
        transaction_look(IF_WORTH_IT);
}

void transaction_note_pages(uint64_t pages)
{
    pages_since_look += pages;
    if (pages_since_look >= PAGES_PER_LOOK)
        atomic_store_explicit(&calls_to_look, 0, memory_order_relaxed);
}

#include "harness/shim/capacity/transaction.h"

#include "harness/shim/capacity/page_scan.h"

#include <errno.h>
#include <signal.h>

enum {
    /* Asking the kernel anything costs more than a small allocation, so most of those do not. */
    PAGES_PER_LOOK = 16,
    MOST_CALLS_PER_LOOK = 1024,
    PAGES_PER_LOOK_AT_OTHER = 64,
};

/* Changed under the lock. */
static uint64_t fresh_pages; /* Handed out since the last look. */
static uint64_t pages_since_look;
static uint64_t pages_since_look_at_others;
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

void transaction_start_process(struct record *record, struct record_process *process, bool is_real)
{
    scan = (struct page_scan){ .own = { record, process }, .is_real = is_real };
    holds_pages = false;
}

bool transaction_begin(void)
{
    const int callers_errno = errno;

    if (scan.own.process == NULL)
        return false;
    record_lock(scan.own.record);
    saved_errno = callers_errno;
    scan.changed = false;
    scan.unserved = 0;
    scan.victim = NULL;
    if (!scan.own.process->ended)
        return true;
    record_unlock(scan.own.record);
    return false;
}

bool transaction_begin_if_holder(void)
{
    return holds_pages && transaction_begin();
}

void transaction_end(void)
{
    struct record *record = scan.own.record;
    struct record_process *victim = scan.victim;
    const int signal_number = scan.signal;

    if (scan.changed || scan.unserved > 0)
        account_sample(record, scan.unserved);
    if (victim != NULL) {
        record->cut_short = true;
        victim->signal = signal_number;
        holder_retire(&(struct holder){ record, victim });
        if (victim != scan.own.process)
            kill(victim->pid, signal_number);
    }
    errno = saved_errno;
    record_unlock(record);
    if (victim == scan.own.process)
        die_of(signal_number);
}

void transaction_join(void)
{
    struct process_stats stats = { 0 };

    if (scan.own.process->is_holder)
        return;
    kernel_process_stats(scan.own.process->pid, &stats);
    holder_join(&scan.own, stats.started);
    holds_pages = true;
}

/* Others may have touched their memory, or died, without making any call that we see. */
static void look_at_others(bool urgent)
{
    uint64_t others = scan.own.record->holder_count - scan.own.process->is_holder;

    if (others > 0 && (urgent || pages_since_look_at_others >= others * PAGES_PER_LOOK_AT_OTHER)) {
        pages_since_look_at_others = 0;
        page_scan_others(IF_WORTH_IT);
    }
}

static bool has_moved_enough(void)
{
    return fresh_pages + pages_since_look >= PAGES_PER_LOOK;
}

void transaction_look(void)
{
    uint64_t at_stake = scan.own.process->untouched_pages + pages_since_look;

    look_at_others(at_stake * kernel_page_size() > account_room(scan.own.record));
    if (page_scan_own(IF_WORTH_IT) || has_moved_enough())
        calls_per_look = 1;
    else if (calls_per_look < MOST_CALLS_PER_LOOK)
        calls_per_look *= 2;
    fresh_pages = pages_since_look = 0;
    atomic_store_explicit(&calls_to_look, calls_per_look, memory_order_relaxed);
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

void transaction_look_before(size_t size)
{
    uint64_t pages = size / kernel_page_size();

    pages_since_look += pages;
    pages_since_look_at_others += pages;
    if (has_moved_enough() || look_is_due())
        transaction_look();
}

/* A fresh page that goes again leaves nothing to look for. An older one may have been touched. */
void transaction_note_untouched(int64_t pages)
{
    if (pages >= 0 || (uint64_t)-pages <= fresh_pages)
        fresh_pages += (uint64_t)pages;
    else
        pages_since_look += (uint64_t)-pages;
    if (has_moved_enough())
        atomic_store_explicit(&calls_to_look, 0, memory_order_relaxed);
}

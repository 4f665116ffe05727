#include "harness/shim/capacity/page_scan.h"

#include <errno.h>
#include <signal.h>

/*
 * A search reads every chunk that has untouched pages. It waits until the process has had one
 * page fault for this many of them, so that searching costs no more than a fixed share of what
 * the program spends on faults. At most 1/4096 of the untouched memory can go unnoticed.
 */
enum { CHUNKS_PER_FAULT = 8 };

struct page_scan scan;

enum exhaustion_outcome outcome_when_full(const struct record *record, enum policy policy)
{
    static const enum exhaustion_outcome forced[] = {
        [WHEN_FULL_NULL] = OUTCOME_NULL,
        [WHEN_FULL_SPILL] = OUTCOME_SPILL,
        [WHEN_FULL_KILL] = OUTCOME_SIGKILL,
    };
    static const enum exhaustion_outcome by_kernel[] = {
        [POLICY_BIND] = OUTCOME_SIGKILL,        [POLICY_PREFERRED] = OUTCOME_SPILL,
        [POLICY_INTERLEAVE] = OUTCOME_SPILL,    [POLICY_BIND_HUGE] = OUTCOME_SIGBUS,
        [POLICY_PREFERRED_HUGE] = OUTCOME_NULL,
    };

    return record->when_full == WHEN_FULL_KERNEL ? by_kernel[policy] : forced[record->when_full];
}

static void note_exhaustion(const struct holder *holder, const struct page *page,
                            enum exhaustion_outcome outcome)
{
    const struct record_process *process = holder->process;

    account_note_exhaustion(holder, outcome, page->site,
                            process->latest_site == page->site ? process->latest_size : 0);
}

static void count_page(const struct holder *holder, struct chunk *chunk, struct page *page,
                       bool in_hbw)
{
    struct record_site *site = record_at(holder->record, page->site);
    int64_t bytes = (int64_t)kernel_page_size();

    chunk_unwatch_page(holder, chunk);
    scan.changed = true;
    page->state = in_hbw ? PAGE_IN_HBW : PAGE_SPILLED;
    if (in_hbw) {
        account_add_hbw(holder, site, bytes);
        return;
    }
    note_exhaustion(holder, page, OUTCOME_SPILL);
    account_add_elsewhere(holder, bytes);
    if (site != NULL)
        site->spilled_bytes += (uint64_t)bytes;
}

void page_scan_place(const struct holder *holder, struct chunk *chunk, struct page *page)
{
    struct record *record = holder->record;
    enum exhaustion_outcome outcome = outcome_when_full(record, page->policy);

    /* A request that would get NULL was let in beforehand, and its last page must not spill. */
    bool fits = outcome == OUTCOME_NULL ? record->account.in_hbw < record->capacity
                                        : account_room(record) >= kernel_page_size();

    if (fits || outcome == OUTCOME_SPILL || outcome == OUTCOME_NULL) {
        count_page(holder, chunk, page, fits);
        return;
    }

    /* One victim at a time: what it gives back may be enough for the others. */
    scan.unserved += kernel_page_size();
    holder->process->faults_seen = 0;
    if (scan.victim == NULL) {
        scan.victim = holder->process;
        scan.signal = outcome == OUTCOME_SIGBUS ? SIGBUS : SIGKILL;
        note_exhaustion(holder, page, outcome);
    }
}

static bool is_untouched(const struct page *page)
{
    return page->blocks > 0 && page->state == PAGE_UNTOUCHED;
}

static void search(const struct holder *holder, const struct residency *residency,
                   struct chunk *chunk, size_t first, size_t end)
{
    const bool is_real = scan.is_real;
    bool resident[CHUNK_PAGES];
    int nodes[CHUNK_PAGES];

    while (first < end && !is_untouched(&chunk->pages[first]))
        first++;
    while (first < end && !is_untouched(&chunk->pages[end - 1]))
        end--;
    if (first == end)
        return;

    uintptr_t start = chunk->start + first * kernel_page_size();
    residency_read(residency, start, end - first, resident);
    if (is_real)
        kernel_nodes_of(holder->process->pid, start, end - first, nodes);

    for (size_t i = 0; i < end - first; i++) {
        struct page *page = &chunk->pages[first + i];

        if (!resident[i] || !is_untouched(page))
            continue;
        if (!is_real)
            page_scan_place(holder, chunk, page);
        else if (nodes[i] >= 0)
            count_page(holder, chunk, page,
                       (holder->record->real_hbw_nodes >> nodes[i] % 64 & 1) != 0);
    }
}

void page_scan_chunk(struct chunk *chunk, size_t first, size_t count)
{
    if (chunk->untouched == 0)
        return;

    struct residency residency = residency_open(scan.own.process->pid);
    search(&scan.own, &residency, chunk, first, first + count);
    residency_close(&residency);
}

static void search_all(const struct holder *holder)
{
    struct record_process *process = holder->process;
    struct residency residency = residency_open(process->pid);
    record_ref *link = &process->first_watched;
    record_ref last = 0;

    while (*link != 0) {
        struct chunk *chunk = record_at(holder->record, *link);

        if (chunk->untouched > 0)
            search(holder, &residency, chunk, 0, CHUNK_PAGES);
        if (chunk->untouched > 0) {
            last = *link;
            link = &chunk->next_watched;
        } else {
            chunk->is_watched = false;
            *link = chunk->next_watched;
        }
    }
    process->last_watched = last;
    residency_close(&residency);
}

static void search_if_due(const struct holder *holder, uint64_t faults, enum scan_effort effort)
{
    struct record_process *process = holder->process;
    uint64_t new_faults = faults - process->faults_seen;

    if (process->untouched_pages > 0 &&
        (effort == THOROUGHLY || new_faults * CHUNKS_PER_FAULT >= process->watched_chunks)) {
        process->faults_seen = faults;
        search_all(holder);
    }
}

bool page_scan_own(enum scan_effort effort)
{
    uint64_t untouched = scan.own.process->untouched_pages;

    if (untouched > 0)
        search_if_due(&scan.own, kernel_own_faults(), effort);
    return scan.own.process->untouched_pages < untouched;
}

void page_scan_others(enum scan_effort effort)
{
    struct record *record = scan.own.record;
    struct process_stats stats;

    /* The dead go first, or the living would be refused memory that is free. */
    for (record_ref next = record->holders; next != 0;) {
        struct holder other = { record, record_at(record, next) };

        next = other.process->next_holder;
        if (other.process == scan.own.process)
            continue;
        if (kernel_process_stats(other.process->pid, &stats)
                ? stats.started != other.process->started
                : errno != EMFILE && errno != ENFILE)
            holder_write_off(&other);
    }
    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (process != scan.own.process && process->untouched_pages > 0 &&
            kernel_process_stats(process->pid, &stats))
            search_if_due(&(struct holder){ record, process }, stats.faults, effort);
    }
}

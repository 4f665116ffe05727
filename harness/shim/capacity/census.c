#include "harness/shim/capacity/census.h"

#include "harness/shared/record/account.h"

#include <errno.h>
#include <signal.h>

/*
 * A search reads every chunk that has untouched pages. It waits until the process has had one
 * page fault for this many of them, so that searching costs no more than a fixed share of what
 * the program spends on faults. At most 1/4096 of the untouched memory can go unnoticed.
 */
enum { CHUNKS_PER_FAULT = 8 };

enum outcome outcome_when_full(const struct record *record, enum policy policy)
{
    static const enum outcome forced[] = {
        [WHEN_FULL_NULL] = OUTCOME_NULL,
        [WHEN_FULL_SPILL] = OUTCOME_SPILL,
        [WHEN_FULL_KILL] = OUTCOME_SIGKILL,
    };
    static const enum outcome by_kernel[] = {
        [POLICY_BIND] = OUTCOME_SIGKILL,        [POLICY_PREFERRED] = OUTCOME_SPILL,
        [POLICY_INTERLEAVE] = OUTCOME_SPILL,    [POLICY_BIND_HUGE] = OUTCOME_SIGBUS,
        [POLICY_PREFERRED_HUGE] = OUTCOME_NULL,
    };

    return record->when_full == WHEN_FULL_KERNEL ? by_kernel[policy] : forced[record->when_full];
}

static void note_exhaustion(const struct holder *holder, const struct page *page,
                            enum outcome outcome)
{
    const struct record_process *process = holder->process;

    account_note_exhaustion(holder->record,
                            (struct exhaustion){ .outcome = outcome,
                                                 .site = page->site,
                                                 .process = record_ref_of(holder->record, process),
                                                 .size = process->latest_site == page->site
                                                             ? process->latest_size
                                                             : 0 });
}

static void land(struct census *census, const struct holder *holder, struct chunk *chunk,
                 struct page *page, bool in_hbw)
{
    struct record_site *site = record_at(holder->record, page->site);
    int64_t bytes = (int64_t)kernel_page_size();

    chunk_unwatch_page(holder, chunk);
    census->changed = true;
    page->state = in_hbw ? PAGE_IN_HBW : PAGE_SPILLED;
    if (in_hbw) {
        account_add_hbw(holder->record, holder->process, site, bytes);
        return;
    }
    note_exhaustion(holder, page, OUTCOME_SPILL);
    account_add_elsewhere(holder->record, holder->process, bytes);
    if (site != NULL)
        site->spilled_bytes += (uint64_t)bytes;
}

void census_place(struct census *census, const struct holder *holder, struct chunk *chunk,
                  struct page *page)
{
    struct record *record = holder->record;
    enum outcome outcome = outcome_when_full(record, page->policy);

    /* A request that would get NULL was let in beforehand, and its last page must not spill. */
    bool fits = outcome == OUTCOME_NULL ? record->account.in_hbw < record->capacity
                                        : account_room(record) >= kernel_page_size();

    if (fits || outcome == OUTCOME_SPILL || outcome == OUTCOME_NULL) {
        land(census, holder, chunk, page, fits);
        return;
    }

    /* One victim at a time: what it gives back may be enough for the others. */
    census->unserved += kernel_page_size();
    holder->process->faults_seen = 0;
    if (census->victim == NULL) {
        census->victim = holder->process;
        census->signal = outcome == OUTCOME_SIGBUS ? SIGBUS : SIGKILL;
        note_exhaustion(holder, page, outcome);
    }
}

static bool is_untouched(const struct page *page)
{
    return page->blocks > 0 && page->state == PAGE_UNTOUCHED;
}

static void search(struct census *census, const struct holder *holder,
                   const struct residency *residency, struct chunk *chunk, size_t first, size_t end)
{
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
    if (census->is_real)
        kernel_nodes_of(holder->process->pid, start, end - first, nodes);

    for (size_t i = 0; i < end - first; i++) {
        struct page *page = &chunk->pages[first + i];

        if (!resident[i] || !is_untouched(page))
            continue;
        if (!census->is_real)
            census_place(census, holder, chunk, page);
        else if (nodes[i] >= 0)
            land(census, holder, chunk, page,
                 (holder->record->real_hbw_nodes >> nodes[i] % 64 & 1) != 0);
    }
}

void census_of_pages(struct census *census, struct chunk *chunk, size_t first, size_t count)
{
    if (chunk->untouched == 0)
        return;

    struct residency residency = residency_open(census->own.process->pid);
    search(census, &census->own, &residency, chunk, first, first + count);
    residency_close(&residency);
}

static void search_all(struct census *census, const struct holder *holder)
{
    struct record_process *process = holder->process;
    struct residency residency = residency_open(process->pid);
    record_ref *link = &process->first_watched;
    record_ref last = 0;

    while (*link != 0) {
        struct chunk *chunk = record_at(holder->record, *link);

        if (chunk->untouched > 0)
            search(census, holder, &residency, chunk, 0, CHUNK_PAGES);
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

static void search_if_due(struct census *census, const struct holder *holder, uint64_t faults,
                          enum diligence diligence)
{
    struct record_process *process = holder->process;
    uint64_t new_faults = faults - process->faults_seen;

    if (process->untouched_pages > 0 &&
        (diligence == THOROUGHLY || new_faults * CHUNKS_PER_FAULT >= process->watched_chunks)) {
        process->faults_seen = faults;
        search_all(census, holder);
    }
}

bool census_of_own(struct census *census, enum diligence diligence)
{
    uint64_t untouched = census->own.process->untouched_pages;

    if (untouched > 0)
        search_if_due(census, &census->own, kernel_own_faults(), diligence);
    return census->own.process->untouched_pages < untouched;
}

void census_of_others(struct census *census, enum diligence diligence)
{
    struct record *record = census->own.record;
    struct vital_signs signs;

    /* The dead go first, or the living would be refused memory that is free. */
    for (record_ref next = record->holders; next != 0;) {
        struct holder other = { record, record_at(record, next) };

        next = other.process->next_holder;
        if (other.process == census->own.process)
            continue;
        if (kernel_vital_signs(other.process->pid, &signs) ? signs.started != other.process->started
                                                           : errno != EMFILE && errno != ENFILE)
            holder_write_off(&other);
    }
    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (process != census->own.process && process->untouched_pages > 0 &&
            kernel_vital_signs(process->pid, &signs))
            search_if_due(census, &(struct holder){ record, process }, signs.faults, diligence);
    }
}

int census_end(struct census *census)
{
    struct record *record = census->own.record;
    struct record_process *victim = census->victim;

    if (census->changed || census->unserved > 0)
        account_sample(record, census->unserved);
    if (victim == NULL)
        return 0;

    record->cut_short = true;
    victim->signal = census->signal;
    holder_retire(&(struct holder){ record, victim });
    if (victim == census->own.process)
        return census->signal;
    kill(victim->pid, census->signal);
    return 0;
}

#include "harness/shared/record/look.h"

#include "harness/shared/record/holders.h"
#include "harness/shared/record/mappings.h"
#include "harness/shared/record/placing.h"
#include "harness/shared/record/turns.h"
#include "harness/shared/record/writers.h"

#include <errno.h>
#include <sys/param.h>

enum {
    /*
     * A search reads every chunk that has untouched pages. It waits until the process has had one
     * page fault for this many of them, so that searching costs no more than a fixed share of what
     * the program spends on faults.
     */
    CHUNKS_PER_FAULT = 8,
    FAULTS_PER_READING_OF_MAPPINGS = 256,
    STRAY_FAULTS = 4,
    CHUNKS_WORTH_SPARING = 256,
    FAULTS_PER_READING_OF_QUIET_CHUNKS = 64,
    /* Fewer cannot be told from the stray faults that all relatives have, and may yet grow. */
    FEWEST_COPIES_AT_A_GLANCE = 256,
};

struct search {
    const struct holder *holder;
    struct residency residency;
    uint64_t written; /* Untouched pages that now are resident. */
    uint64_t parted;  /* Forked pages that no other process maps any more. */
    uint64_t quiet;   /* Chunks that were passed over. */
    uint64_t late;    /* Written pages that no earlier search had followed. */
    bool late_pages_are_old;
    bool knows_relatives;
    bool has_relatives;
};

static bool is_awaited(const struct record *record, struct page *page)
{
    return is_shared_since_fork(page) || page_contents(record, page)->state == PAGE_UNTOUCHED;
}

static bool has_relatives(struct search *search)
{
    if (!search->knows_relatives)
        search->has_relatives = holder_has_relatives(search->holder);
    search->knows_relatives = true;
    return search->has_relatives;
}

static void mark(struct search *search, struct chunk *chunk, struct page *page)
{
    page_adopt(search->holder, page);
    if ((page->flags & PAGE_INHERITED) != 0 && !has_relatives(search))
        page->flags &= (uint8_t)~PAGE_INHERITED;

    const bool has_parted = is_shared_since_fork(page);
    if (page->state == PAGE_UNTOUCHED && (page->flags & PAGE_VACANT) != 0) {
        page->state = PAGE_IDLE;
    } else if (has_parted || page->state != PAGE_PLACED) {
        page->flags |= PAGE_FOUND;
        search->late += (page->flags & PAGE_LATE) != 0;
        chunk->has_found = true;
        *(has_parted ? &search->parted : &search->written) += 1;
    }
}

/* Returns whether any of these pages was still awaited. */
static bool search_chunk(struct search *search, struct chunk *chunk, size_t first, size_t end)
{
    const struct holder *holder = search->holder;
    const bool is_real = holder_is_real(holder);
    static enum presence presences[CHUNK_PAGES]; /* Under the lock, and off the program's stack. */
    static enum presence afterwards[CHUNK_PAGES];
    static int nodes[CHUNK_PAGES];
    bool has_nodes = false;

    while (first < end && !is_awaited(holder->record, &chunk->pages[first]))
        first++;
    while (first < end && !is_awaited(holder->record, &chunk->pages[end - 1]))
        end--;
    if (first == end)
        return false;

    const uintptr_t start = chunk->start + first * kernel_page_size();
    residency_read(&search->residency, start, end - first, presences);
    for (size_t i = 0; i < end - first; i++) {
        struct page *page = &chunk->pages[first + i];
        const bool may_be_inherited =
            presences[i] == INHERITED && page->state == PAGE_UNTOUCHED && has_relatives(search);

        if (presences[i] < OWNED && (page->flags & PAGE_LATE) != 0)
            page->flags &= (uint8_t)~PAGE_LATE;
        if ((!may_be_inherited && presences[i] < (page->state == PAGE_COMMON ? BORROWED : OWNED)) ||
            (page->flags & PAGE_FOUND) != 0 || !is_awaited(holder->record, page) ||
            (page->state == PAGE_FORKED && holder->process->forks_under_way > 0))
            continue;
        if ((is_real || may_be_inherited) && !has_nodes) {
            kernel_nodes_of(holder->process->pid, start, end - first, nodes);
            residency_read(&search->residency, start, end - first, afterwards);
            has_nodes = true;
        }
        if (may_be_inherited) {
            /* The page of zeros has no node, but gets one if it is written between the readings. */
            if (nodes[i] != -EFAULT && afterwards[i] == INHERITED)
                page_inherit(holder, page);
        } else if (!is_real || (nodes[i] >= 0 && nodes[i] < NODES_MAX)) {
            if (page->state != PAGE_PLACED)
                page->node = is_real ? (uint8_t)nodes[i] : 0;
            mark(search, chunk, page);
        }
    }
    return true;
}

static void wake(const struct holder *holder, uintptr_t address)
{
    struct chunk *chunk = chunk_at(holder, address);

    if (chunk != NULL)
        chunk->is_quiet = false;
}

/* Writing mostly begins at the edge of a block, and goes on where it has been. */
static void note_activity(const struct holder *holder, struct chunk *chunk)
{
    const struct range range = chunk_range(chunk);

    chunk->is_quiet = !chunk->has_found && chunk_is_blank(chunk);
    if (chunk->has_found) {
        wake(holder, range.start - 1);
        wake(holder, range.start + range.size);
    }
}

/* A chunk leaves the list once a search finds nothing in it to wait for. */
static void search_watched(struct search *search, bool spares_quiet)
{
    struct record_process *process = search->holder->process;
    record_ref *link = &process->first_watched;
    record_ref last = 0;

    search->quiet = 0;
    while (*link != 0) {
        struct chunk *chunk = record_at(search->holder->record, *link);
        const bool is_spared = spares_quiet && chunk->is_quiet;

        search->quiet += is_spared;
        if (is_spared || search_chunk(search, chunk, 0, CHUNK_PAGES)) {
            if (!is_spared)
                note_activity(search->holder, chunk);
            last = *link;
            link = &chunk->next_watched;
        } else {
            chunk->is_watched = false;
            process->watched_chunks--;
            *link = chunk->next_watched;
        }
    }
    process->last_watched = last;
}

static bool is_due(const struct holder *holder, uint64_t new_faults, enum effort effort)
{
    const struct record *record = holder->record;

    if (effort >= URGENTLY || (effort == IF_FAULTED && holder->process->is_followed_whole &&
                               holder->process->faults_unexplained > 0))
        return true;
    if (new_faults == 0)
        return effort == IF_FAULTED && holder->process->copies_owed > 0;
    return effort == IF_FAULTED ||
           new_faults * CHUNKS_PER_FAULT >= holder->process->watched_chunks ||
           (record->exhaustion.outcome == OUTCOME_NONE &&
            new_faults * kernel_page_size() > account_least_room(record));
}

uint64_t unseen_faults(const struct record_process *process, uint64_t faults)
{
    return faults - MIN(faults, process->faults_seen);
}

/* The pages in unknown mappings must get their room before later ones have taken it. */
static bool crowds_out_unexplained(const struct search *search)
{
    const struct record *record = search->holder->record;
    const uint64_t unexplained = search->holder->process->faults_unexplained;

    return record->exhaustion.outcome == OUTCOME_NONE && unexplained > 0 &&
           (search->written + unexplained) * kernel_page_size() > account_least_room(record);
}

/* Where threads differ, the faults that tell which of them wrote a page count in this look only. */
static bool needs_mappings(const struct search *search, enum effort effort)
{
    const struct record_process *process = search->holder->process;
    const uint64_t tolerated = effort == IF_FAULTED      ? 0
                               : process->threads_differ ? STRAY_FAULTS
                                                         : FAULTS_PER_READING_OF_MAPPINGS;

    return process->is_followed_whole &&
           (effort >= URGENTLY || process->faults_unexplained > tolerated ||
            crowds_out_unexplained(search));
}

/* Unless the faults that no page explains are few, and cannot decide whether HBW has run out. */
static bool needs_quiet_chunks(const struct search *search)
{
    const int64_t missing = search->holder->process->faults_not_found;
    const uint64_t room = account_least_room(search->holder->record) / kernel_page_size();

    return missing > FAULTS_PER_READING_OF_QUIET_CHUNKS ||
           (missing > 0 && search->written <= room && search->written + (uint64_t)missing > room);
}

/* Returns the faults since the look began, read early so that the search finds all their pages. */
static uint64_t search_new_mappings(struct search *search, bool spares_quiet)
{
    const struct record_process *process = search->holder->process;
    struct process_stats stats = { 0 };

    mappings_follow_all(search->holder);
    kernel_process_stats(process->pid, &stats);
    search_watched(search, spares_quiet);
    return unseen_faults(process, stats.faults);
}

/* They are if earlier looks had faults to spare for all of them, and this one for at most half. */
static bool are_late_pages_old(const struct search *search, uint64_t faults,
                               uint64_t unexplained_before)
{
    const uint64_t explained =
        search->written - search->late + search->holder->process->pages_ahead;

    return search->late > 0 && search->late <= unexplained_before &&
           faults <= explained + search->late / 2;
}

/* A process goes on writing during a search, and the next look gets the faults for that. */
static void count_pages_ahead(const struct search *search, uint64_t new_faults)
{
    struct record_process *process = search->holder->process;
    const uint64_t own_faults = new_faults - MIN(new_faults, process->pages_ahead);
    const uint64_t found = search->written - search->late;

    process->pages_ahead = found - MIN(found, own_faults);
}

static struct search search_process(const struct holder *holder, uint64_t new_faults,
                                    enum effort effort)
{
    struct record_process *process = holder->process;
    struct search search = { .holder = holder, .residency = residency_open(process->pid) };
    const uint64_t unexplained_before = process->faults_unexplained;
    const bool spares_quiet = (effort == IF_WORTH_IT || effort == URGENTLY) &&
                              !process->threads_differ &&
                              process->watched_chunks > CHUNKS_WORTH_SPARING;

    process->faults_seen += new_faults;
    writers_before_search(holder);
    search_watched(&search, spares_quiet);
    if (new_faults > search.written)
        process->faults_unexplained += new_faults - search.written;
    if (needs_mappings(&search, effort)) {
        const uint64_t faults = new_faults + search_new_mappings(&search, spares_quiet);

        search.late_pages_are_old = are_late_pages_old(&search, faults, unexplained_before);
    }
    count_pages_ahead(&search, new_faults);
    process->faults_not_found += (int64_t)new_faults - (int64_t)(search.written + search.parted);
    if (search.quiet > 0 && needs_quiet_chunks(&search))
        search_watched(&search, false);
    if (search.quiet == 0)
        process->faults_not_found = 0;
    residency_close(&search.residency);
    if (search.parted > 0) {
        holders_bury(holder->record, process);
        process->copies_owed += new_faults - MIN(new_faults, search.written);
    } else {
        process->copies_owed = 0;
    }
    return search;
}

/*
 * When one process writes to a forked page, both come to have it alone. The writer is the one that
 * has the faults to show for it.
 */
static bool may_have_copied(const struct search *search, const struct record_process *process)
{
    struct process_stats stats;

    if (search->parted == 0 || 2 * process->copies_owed >= search->parted)
        return search->parted > 0;
    /* It may have gone on writing during the search. */
    return kernel_process_stats(process->pid, &stats) &&
           2 * (process->copies_owed + unseen_faults(process, stats.faults)) >= search->parted;
}

static uint64_t misfit(const struct search *search, uint64_t faults)
{
    return MAX(faults, search->parted) - MIN(faults, search->parted);
}

static void place_found(const struct search *search, enum copier copier)
{
    struct record *record = search->holder->record;

    /* It takes all the copies, also the few that its relatives have faults for. */
    RECORD_EACH (struct record_process, process, record,
                 copier == COPIER_SELF ? record->holders : 0, next_holder) {
        if (process->family == search->holder->process->family)
            process->copies_owed = 0;
    }
    if (search->written + search->parted > 0)
        turns_take(search->holder, copier, search->late_pages_are_old);
    writers_after_placing(search->holder);
}

/* Where two have the faults, the one whose number fits better. This looks at such a relative. */
static bool relative_has_copied(const struct search *own)
{
    struct record *record = own->holder->record;
    const struct record_process *process = own->holder->process;
    const uint64_t own_misfit = misfit(own, process->copies_owed);
    struct process_stats stats;

    RECORD_EACH (struct record_process, other, record, record->holders, next_holder) {
        if (other == process || other->family != process->family ||
            !kernel_process_stats(other->pid, &stats) ||
            misfit(own, other->copies_owed + unseen_faults(other, stats.faults)) >= own_misfit)
            continue;

        const struct holder holder = { record, other };
        const struct search search =
            search_process(&holder, unseen_faults(other, stats.faults), IF_FAULTED);
        const bool has_copied =
            may_have_copied(&search, other) && misfit(&search, other->copies_owed) < own_misfit;

        place_found(&search, has_copied ? COPIER_SELF : COPIER_RELATIVE);
        return has_copied;
    }
    return false;
}

/* Whether these copies go on from where that process has made its last ones. */
static bool continues_copies_of(const struct search *search, const struct record_process *process)
{
    const struct page *page = page_at(search->holder, process->frontier);

    return process->family == search->holder->process->family && page != NULL &&
           (page->flags & PAGE_FOUND) != 0 && is_shared_since_fork(page);
}

static enum copier copier_of(const struct search *search, enum effort effort)
{
    const struct record *record = search->holder->record;

    if (effort == IF_WORTH_IT && search->parted < FEWEST_COPIES_AT_A_GLANCE &&
        search->parted * kernel_page_size() < account_least_room(record))
        return COPIER_UNKNOWN;
    if (!may_have_copied(search, search->holder->process))
        return COPIER_RELATIVE;
    if (continues_copies_of(search, search->holder->process))
        return COPIER_SELF;
    RECORD_EACH (const struct record_process, other, record, record->holders, next_holder) {
        if (continues_copies_of(search, other) && may_have_copied(search, other))
            return COPIER_RELATIVE;
    }
    return relative_has_copied(search) ? COPIER_RELATIVE : COPIER_SELF;
}

bool look_at(const struct holder *holder, uint64_t faults, enum effort effort)
{
    const struct record_process *process = holder->process;
    const uint64_t new_faults = unseen_faults(process, faults);

    if ((process->first_watched == 0 && !process->is_followed_whole) ||
        !is_due(holder, new_faults, effort))
        return false;

    const struct search search = search_process(holder, new_faults, effort);
    place_found(&search, copier_of(&search, effort));
    return search.written + search.parted > 0;
}

void look_at_range(const struct holder *holder, struct range range)
{
    struct search search = { .holder = holder, .residency = { .pagemap = -1 } };
    const uintptr_t frontier = holder->process->frontier;
    bool is_open = false;

    for (struct page_walk walk = page_walk(holder, range); page_walk_next(&walk);) {
        const size_t first = (size_t)(walk.page - walk.chunk->pages);
        const size_t left = (walk.end - walk.address + walk.page_size - 1) / walk.page_size;

        if (!is_awaited(holder->record, walk.page))
            continue;
        if (!is_open) {
            search.residency = residency_open(holder->process->pid);
            writers_before_search(holder);
        }
        is_open = true;
        search_chunk(&search, walk.chunk, first, MIN(first + left, CHUNK_PAGES));
        if (walk.chunk->has_found)
            chunk_watch(holder, walk.chunk);
        page_walk_skip_chunk(&walk);
    }
    residency_close(&search.residency);
    if (is_open)
        place_found(&search, COPIER_UNKNOWN);
    /* These pages may be old, so they do not tell where the writing goes on. */
    holder->process->frontier = frontier;
}

void look_at_others(struct record *record, const struct record_process *own, enum effort effort)
{
    struct process_stats stats;

    /* The dead go first, or the living would be refused memory that is free. */
    holders_bury(record, own);
    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (process != own && kernel_process_stats(process->pid, &stats))
            look_at(&(struct holder){ record, process }, stats.faults, effort);
    }
}

void look_at_sleepers(struct record *record, const struct record_run *run)
{
    struct process_stats stats;

    RECORD_EACH (struct record_process, process, record, record->holders, next_holder) {
        if (record_at(record, process->run) == run && kernel_process_stats(process->pid, &stats) &&
            !stats.is_running)
            look_at(&(struct holder){ record, process }, stats.faults, IF_WORTH_IT);
    }
}

void look_for_moves(const struct holder *holder, struct range range)
{
    for (struct page_walk walk = page_walk(holder, range); page_walk_next(&walk);) {
        int node;

        if (page_contents(holder->record, walk.page)->state != PAGE_PLACED)
            continue;
        kernel_nodes_of(holder->process->pid, walk.address, 1, &node);
        if (node >= 0 && node < NODES_MAX)
            page_move(holder, walk.page, (unsigned)node);
    }
}

#include "harness/shim/capacity/capacity.h"

#include "harness/shim/capacity/census.h"
#include "harness/shim/record/account.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum {
    /* Asking the kernel anything costs more than a small allocation, so most of those do not. */
    PAGES_PER_LOOK = 16,
    MOST_CALLS_PER_LOOK = 1024,
    PAGES_PER_LOOK_AT_OTHER = 64,
};

static struct holder own;
static bool node_is_real;

/* Changed under the lock. */
static uint64_t pages_since_look;
static uint64_t pages_since_look_at_others;
static unsigned calls_per_look = 1;

/* Threads may lose each other's updates, which only moves a look. */
static _Atomic unsigned calls_to_look;
static _Atomic bool holds_pages;

struct visit {
    struct census census;
    int saved_errno;
};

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

/* Takes the lock, unless this process has no share in the node any more. */
static bool begin(struct visit *visit)
{
    if (own.process == NULL)
        return false;
    *visit =
        (struct visit){ .census = { .own = own, .is_real = node_is_real }, .saved_errno = errno };
    record_lock(own.record);
    if (!own.process->ended)
        return true;
    record_unlock(own.record);
    return false;
}

static void end(struct visit *visit)
{
    int signal_number = census_end(&visit->census);

    record_unlock(own.record);
    errno = visit->saved_errno;
    if (signal_number != 0)
        die_of(signal_number);
}

static void join(void)
{
    struct vital_signs signs = { 0 };

    if (own.process->is_holder)
        return;
    kernel_vital_signs(own.process->pid, &signs);
    holder_join(&own, signs.started);
    holds_pages = true;
}

static uint64_t pages_in(size_t size)
{
    return size / kernel_page_size() + (size % kernel_page_size() != 0);
}

/* Others may have touched their memory, or died, without making any call that we see. */
static void look_at_others(struct census *census, bool urgent)
{
    uint64_t others = own.record->holder_count - own.process->is_holder;

    if (others > 0 && (urgent || pages_since_look_at_others >= others * PAGES_PER_LOOK_AT_OTHER)) {
        pages_since_look_at_others = 0;
        census_of_others(census, IF_WORTH_IT);
    }
}

static void look(struct census *census)
{
    uint64_t untouched = own.process->untouched_pages;

    look_at_others(census,
                   (untouched + pages_since_look) * kernel_page_size() > account_room(own.record));
    if (census_of_own(census, IF_WORTH_IT) || pages_since_look >= PAGES_PER_LOOK)
        calls_per_look = 1;
    else if (calls_per_look < MOST_CALLS_PER_LOOK)
        calls_per_look *= 2;
    pages_since_look = 0;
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

static void look_before(struct census *census, size_t size)
{
    uint64_t pages = size / kernel_page_size();

    pages_since_look += pages;
    pages_since_look_at_others += pages;
    if (pages_since_look >= PAGES_PER_LOOK || look_is_due())
        look(census);
}

/* The part of a range that lies in one chunk. */
struct slice {
    struct range rest;
    uintptr_t address;
    size_t first;
    size_t count;
};

static bool next_slice(struct slice *slice)
{
    size_t page_size = kernel_page_size();
    int shift = __builtin_ctzl(page_size);

    if (slice->rest.size == 0)
        return false;

    uintptr_t start = slice->rest.start;
    size_t to_boundary = CHUNK_PAGES * page_size - (start & (CHUNK_PAGES * page_size - 1));
    size_t size = slice->rest.size < to_boundary ? slice->rest.size : to_boundary;

    slice->address = start;
    slice->first = (start >> shift) % CHUNK_PAGES;
    slice->count = ((start + size - 1) >> shift) - (start >> shift) + 1;
    slice->rest = (struct range){ start + size, slice->rest.size - size };
    return true;
}

typedef void page_action(struct census *census, struct chunk *chunk, struct page *page,
                         const struct hbw_request *request);

/* Only for a request are chunks made that do not exist yet. */
static void each_page(struct census *census, struct range range, page_action *act,
                      const struct hbw_request *request)
{
    for (struct slice slice = { .rest = range }; next_slice(&slice);) {
        struct chunk *chunk = request != NULL ? chunk_find_or_add(&own, slice.address)
                                              : chunk_find(&own, slice.address);

        for (size_t i = 0; chunk != NULL && i < slice.count; i++)
            act(census, chunk, &chunk->pages[slice.first + i], request);
    }
}

static void add_block(struct census *census, struct chunk *chunk, struct page *page,
                      const struct hbw_request *request)
{
    if (page->blocks++ > 0)
        return;

    /* Memory that can be refused counts from the start, since no NULL can come later. */
    bool counts_now =
        !census->is_real && (page->state == PAGE_TOUCHED ||
                             outcome_when_full(own.record, request->policy) == OUTCOME_NULL);

    *page = (struct page){ .site = record_ref_of(own.record, request->site),
                           .blocks = 1,
                           .state = PAGE_UNTOUCHED,
                           .policy = (uint8_t)request->policy };
    chunk_watch_page(&own, chunk);
    if (counts_now)
        census_place(census, &own, chunk, page);
    else if (census->is_real)
        own.process->faults_seen = 0; /* It may be resident already, and then brings no fault. */
}

static void remove_block(struct census *census, struct chunk *chunk, struct page *page,
                         const struct hbw_request *request)
{
    (void)request;
    if (page->blocks > 0 && --page->blocks == 0) {
        census->changed |= page->state != PAGE_UNTOUCHED;
        pages_since_look -= page->state == PAGE_UNTOUCHED && pages_since_look > 0;
        page_vacate(&own, chunk, page);
    }
}

static void bind_page(struct census *census, struct chunk *chunk, struct page *page,
                      const struct hbw_request *request)
{
    if (page->blocks == 0)
        add_block(census, chunk, page, request);
    page->policy = (uint8_t)request->policy;
}

static void unmap_page(struct census *census, struct chunk *chunk, struct page *page,
                       const struct hbw_request *request)
{
    page->blocks = page->blocks > 0;
    remove_block(census, chunk, page, request);
    page->state = PAGE_UNTOUCHED;
}

/* Free pages are left alone: memkind discards them by the clock, which does not repeat. */
static void discard_page(struct census *census, struct chunk *chunk, struct page *page,
                         const struct hbw_request *request)
{
    (void)request;
    if (page->blocks == 0 || page->state == PAGE_UNTOUCHED)
        return;
    census->changed = true;
    page_vacate(&own, chunk, page);
    page->state = PAGE_UNTOUCHED;
    chunk_watch_page(&own, chunk);
}

static void move_page_in(struct census *census, struct chunk *chunk, struct page *page,
                         const struct hbw_request *request)
{
    if (page->state != PAGE_SPILLED || account_room(own.record) < kernel_page_size())
        return;
    discard_page(census, chunk, page, request);
    census_place(census, &own, chunk, page);
}

static void add_range(struct census *census, uintptr_t address, page_action *add,
                      const struct hbw_request *request)
{
    uint64_t untouched = own.process->untouched_pages;

    join();
    if (node_is_real)
        own.record->real_hbw_nodes |= kernel_policy_nodes(address);
    own.process->latest_site = record_ref_of(own.record, request->site);
    own.process->latest_size = request->size;
    each_page(census, (struct range){ address, request->size }, add, request);

    /* What was just handed out is about to be touched. */
    pages_since_look += own.process->untouched_pages - untouched;
    if (pages_since_look >= PAGES_PER_LOOK)
        atomic_store_explicit(&calls_to_look, 0, memory_order_relaxed);
}

static void take_away(struct range range, page_action *take)
{
    struct visit visit;

    if (!holds_pages || !begin(&visit))
        return;
    look_before(&visit.census, range.size);
    if (visit.census.changed) /* The level before the drop belongs in the timeline too. */
        account_sample(own.record, visit.census.unserved);
    if (take != NULL && visit.census.victim != own.process)
        each_page(&visit.census, range, take, NULL);
    end(&visit);
}

void capacity_start(struct record *record, struct record_process *process, bool is_real)
{
    own = (struct holder){ record, process };
    node_is_real = is_real;
}

bool capacity_admit(struct hbw_request *request)
{
    struct visit visit;

    request->promised = 0;
    if (node_is_real || own.process == NULL ||
        outcome_when_full(own.record, request->policy) != OUTCOME_NULL || !begin(&visit))
        return true;

    join();
    look_before(&visit.census, request->size);
    if (pages_in(request->size) > account_room(own.record) / kernel_page_size())
        look_at_others(&visit.census, true);

    bool fits = pages_in(request->size) <= account_room(own.record) / kernel_page_size();
    if (fits) {
        request->promised = request->size;
        account_add_promised(own.record, own.process, (int64_t)request->promised);
    } else {
        visit.census.unserved += request->size;
        account_note_exhaustion(
            own.record, (struct exhaustion){ .outcome = OUTCOME_NULL,
                                             .site = record_ref_of(own.record, request->site),
                                             .process = record_ref_of(own.record, own.process),
                                             .size = request->size });
    }
    end(&visit);
    return fits;
}

void capacity_obtained(const struct hbw_request *request, uintptr_t address)
{
    struct visit visit;

    if (!begin(&visit))
        return;
    account_add_promised(own.record, own.process, -(int64_t)request->promised);
    look_before(&visit.census, request->size);
    if (address != 0 && visit.census.victim != own.process)
        add_range(&visit.census, address, add_block, request);
    end(&visit);
}

void capacity_release(struct range block)
{
    take_away(block, remove_block);
}

void capacity_look_before_change(struct range block)
{
    take_away(block, NULL);
}

void capacity_bind(struct range range, enum policy policy, struct record_site *site)
{
    struct hbw_request request = { .size = range.size, .policy = policy, .site = site };
    struct visit visit;

    if (!begin(&visit))
        return;
    look_before(&visit.census, range.size);
    add_range(&visit.census, range.start, bind_page, &request);
    end(&visit);
}

void capacity_unmap(struct range range)
{
    take_away(range, unmap_page);
}

void capacity_discard(struct range range)
{
    take_away(range, discard_page);
}

void capacity_add_fallen_back(int64_t bytes)
{
    struct visit visit;

    if (!begin(&visit))
        return;
    join();
    if (bytes >= 0 || own.process->account.elsewhere >= (uint64_t)-bytes) /* Unless inherited. */
        account_add_elsewhere(own.record, own.process, bytes);
    visit.census.changed = true;
    end(&visit);
}

void capacity_note_refusal(size_t size)
{
    struct visit visit;

    if (!begin(&visit))
        return;
    own.record->cut_short = true;
    visit.census.unserved = size;
    end(&visit);
}

struct spill_mark capacity_mark(const struct record_site *site)
{
    return (struct spill_mark){ site->spilled_bytes,
                                own.record->exhaustion.outcome != OUTCOME_NONE };
}

void capacity_retract_spill(struct record_site *site, struct spill_mark mark, enum outcome outcome)
{
    struct exhaustion *exhaustion = &own.record->exhaustion;
    struct visit visit;

    if (site->spilled_bytes <= mark.spilled_bytes || !begin(&visit))
        return;
    site->spilled_bytes = mark.spilled_bytes;
    if (!mark.was_exhausted && exhaustion->outcome == OUTCOME_SPILL &&
        record_at(own.record, exhaustion->site) == site)
        exhaustion->outcome = outcome;
    end(&visit);
}

void capacity_glance(void)
{
    struct visit visit;

    if (!holds_pages || !look_is_due() || !begin(&visit))
        return;
    look(&visit.census);
    end(&visit);
}

void capacity_inspect(struct range range)
{
    struct visit visit;

    if (!holds_pages || !begin(&visit))
        return;
    pages_since_look += pages_in(range.size);
    look(&visit.census); /* Whatever was touched earlier has the first claim. */
    for (struct slice slice = { .rest = range }; next_slice(&slice);) {
        struct chunk *chunk = chunk_find(&own, slice.address);

        if (chunk != NULL)
            census_of_pages(&visit.census, chunk, slice.first, slice.count);
    }
    end(&visit);
}

bool capacity_page(uintptr_t address, struct page *page)
{
    struct visit visit;

    if (!holds_pages || !begin(&visit))
        return false;

    const struct chunk *chunk = chunk_find(&own, address);
    *page = chunk == NULL ? (struct page){ 0 }
                          : chunk->pages[(address - chunk->start) / kernel_page_size()];
    end(&visit);
    return page->blocks > 0;
}

bool capacity_move_in(uintptr_t address)
{
    struct visit visit;
    struct page page;

    if (!holds_pages || !begin(&visit))
        return false;
    each_page(&visit.census, (struct range){ address, 1 }, move_page_in, NULL);
    end(&visit);
    return capacity_page(address, &page) && page.state == PAGE_IN_HBW;
}

void capacity_finish(void)
{
    struct visit visit;

    if (!begin(&visit))
        return;
    if (own.process->is_holder) {
        census_of_others(&visit.census, THOROUGHLY);
        census_of_own(&visit.census, THOROUGHLY);
        account_sample(own.record, visit.census.unserved);
    }
    holder_retire(&own);
    end(&visit);
}

void capacity_before_fork(struct record_process *heir)
{
    struct visit visit;

    if (!holds_pages || heir == NULL || !begin(&visit))
        return;
    census_of_own(&visit.census, THOROUGHLY); /* Shared pages would no longer be seen as ours. */
    holder_bequeath(&own, heir);
    end(&visit);
}

void capacity_in_child(struct record_process *heir)
{
    struct visit visit;

    own.process = heir;
    holds_pages = false;
    if (!begin(&visit))
        return;
    holder_inherit(&own);
    if (heir->chunks != 0)
        join();
    end(&visit);
}

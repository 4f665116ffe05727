#include "harness/shim/capacity/capacity.h"

#include "harness/shim/capacity/page_scan.h"
#include "harness/shim/capacity/transaction.h"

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

/* What happens to one page of a range. Only those that add pages have a request. */
typedef void page_action(struct chunk *chunk, struct page *page, const struct hbw_request *request);

/* Only for a request are chunks made that do not exist yet. */
static void range_apply(struct range range, page_action *act, const struct hbw_request *request)
{
    for (struct slice slice = { .rest = range }; next_slice(&slice);) {
        struct chunk *chunk = request != NULL ? chunk_find_or_add(&scan.own, slice.address)
                                              : chunk_find(&scan.own, slice.address);

        for (size_t i = 0; chunk != NULL && i < slice.count; i++)
            act(chunk, &chunk->pages[slice.first + i], request);
    }
}

static void page_add_block(struct chunk *chunk, struct page *page,
                           const struct hbw_request *request)
{
    if (page->blocks++ > 0)
        return;

    /* Memory that can be refused counts from the start, since no NULL can come later. */
    bool counts_now =
        !scan.is_real && (page->state == PAGE_TOUCHED ||
                          outcome_when_full(scan.own.record, request->policy) == OUTCOME_NULL);

    *page = (struct page){ .site = record_ref_of(scan.own.record, request->site),
                           .blocks = 1,
                           .state = PAGE_UNTOUCHED,
                           .policy = (uint8_t)request->policy };
    chunk_watch_page(&scan.own, chunk);
    if (counts_now)
        page_scan_place(&scan.own, chunk, page);
    else if (scan.is_real) /* It may be resident already, and then brings no fault. */
        scan.own.process->faults_seen = 0;
}

static void page_remove_block(struct chunk *chunk, struct page *page,
                              const struct hbw_request *request)
{
    (void)request;
    if (page->blocks > 0 && --page->blocks == 0) {
        scan.changed |= page->state != PAGE_UNTOUCHED;
        page_vacate(&scan.own, chunk, page);
    }
}

static void page_bind(struct chunk *chunk, struct page *page, const struct hbw_request *request)
{
    if (page->blocks == 0)
        page_add_block(chunk, page, request);
    page->policy = (uint8_t)request->policy;
}

static void page_unmap(struct chunk *chunk, struct page *page, const struct hbw_request *request)
{
    page->blocks = page->blocks > 0;
    page_remove_block(chunk, page, request);
    page->state = PAGE_UNTOUCHED;
}

/* Free pages are left alone: memkind discards them by the clock, which does not repeat. */
static void page_discard(struct chunk *chunk, struct page *page, const struct hbw_request *request)
{
    (void)request;
    if (page->blocks == 0 || page->state == PAGE_UNTOUCHED)
        return;
    scan.changed = true;
    page_vacate(&scan.own, chunk, page);
    page->state = PAGE_UNTOUCHED;
    chunk_watch_page(&scan.own, chunk);
}

static void page_move_in(struct chunk *chunk, struct page *page, const struct hbw_request *request)
{
    if (page->state != PAGE_SPILLED || account_room(scan.own.record) < kernel_page_size())
        return;
    page_discard(chunk, page, request);
    page_scan_place(&scan.own, chunk, page);
}

static bool has_room_for(size_t size)
{
    return size <= account_room(scan.own.record) / kernel_page_size() * kernel_page_size();
}

static void change(struct range range, page_action *act, const struct hbw_request *request)
{
    uint64_t untouched = scan.own.process->untouched_pages;

    range_apply(range, act, request);
    transaction_note_untouched((int64_t)(scan.own.process->untouched_pages - untouched));
}

static void add_range(uintptr_t address, page_action *add, const struct hbw_request *request)
{
    transaction_join();
    if (scan.is_real)
        scan.own.record->real_hbw_nodes |= kernel_policy_nodes(address);
    scan.own.process->latest_site = record_ref_of(scan.own.record, request->site);
    scan.own.process->latest_size = request->size;
    change((struct range){ address, request->size }, add, request);
}

static void take_away(struct range range, page_action *take)
{
    if (!transaction_begin_if_holder())
        return;
    transaction_look_before(range.size);
    if (scan.changed) /* The level before the drop belongs in the timeline too. */
        account_sample(scan.own.record, scan.unserved);
    if (take != NULL && scan.victim != scan.own.process)
        change(range, take, NULL);
    transaction_end();
}

bool capacity_admit(struct hbw_request *request)
{
    request->promised = 0;
    if (scan.is_real || scan.own.process == NULL ||
        outcome_when_full(scan.own.record, request->policy) != OUTCOME_NULL || !transaction_begin())
        return true;

    transaction_join();
    transaction_look_before(request->size);
    if (!has_room_for(request->size))
        page_scan_others(IF_WORTH_IT);

    bool fits = has_room_for(request->size);
    if (fits) {
        request->promised = request->size;
        account_add_promised(&scan.own, (int64_t)request->promised);
    } else {
        scan.unserved += request->size;
        account_note_exhaustion(&scan.own, OUTCOME_NULL,
                                record_ref_of(scan.own.record, request->site), request->size);
    }
    transaction_end();
    return fits;
}

void capacity_obtained(const struct hbw_request *request, uintptr_t address)
{
    if (!transaction_begin())
        return;
    account_add_promised(&scan.own, -(int64_t)request->promised);
    transaction_look_before(request->size);
    if (address != 0 && scan.victim != scan.own.process)
        add_range(address, page_add_block, request);
    transaction_end();
}

void capacity_release(struct range block)
{
    take_away(block, page_remove_block);
}

void capacity_look_before_change(struct range block)
{
    take_away(block, NULL);
}

void capacity_bind(struct range range, enum policy policy, struct record_site *site)
{
    struct hbw_request request = { .size = range.size, .policy = policy, .site = site };

    if (!transaction_begin())
        return;
    transaction_look_before(range.size);
    add_range(range.start, page_bind, &request);
    transaction_end();
}

void capacity_unmap(struct range range)
{
    take_away(range, page_unmap);
}

void capacity_discard(struct range range)
{
    take_away(range, page_discard);
}

void capacity_add_fallen_back(int64_t bytes)
{
    if (!transaction_begin())
        return;
    transaction_join();
    if (bytes >= 0 ||
        scan.own.process->account.elsewhere >= (uint64_t)-bytes) /* Unless inherited. */
        account_add_elsewhere(&scan.own, bytes);
    scan.changed = true;
    transaction_end();
}

void capacity_note_refusal(size_t size)
{
    if (!transaction_begin())
        return;
    scan.own.record->cut_short = true;
    scan.unserved = size;
    transaction_end();
}

struct spill_mark capacity_mark(const struct record_site *site)
{
    return (struct spill_mark){ site->spilled_bytes,
                                scan.own.record->exhaustion.outcome != OUTCOME_NONE };
}

void capacity_retract_spill(struct record_site *site, struct spill_mark mark,
                            enum exhaustion_outcome outcome)
{
    struct exhaustion *exhaustion = &scan.own.record->exhaustion;

    if (site->spilled_bytes <= mark.spilled_bytes || !transaction_begin())
        return;
    site->spilled_bytes = mark.spilled_bytes;
    if (!mark.was_exhausted && exhaustion->outcome == OUTCOME_SPILL &&
        record_at(scan.own.record, exhaustion->site) == site)
        exhaustion->outcome = outcome;
    transaction_end();
}

void capacity_poll(void)
{
    if (!transaction_begin_if_due())
        return;
    transaction_look();
    transaction_end();
}

void capacity_inspect(struct range range)
{
    if (!transaction_begin_if_holder())
        return;
    transaction_look(); /* Whatever was touched earlier has the first claim. */
    for (struct slice slice = { .rest = range }; next_slice(&slice);) {
        struct chunk *chunk = chunk_find(&scan.own, slice.address);

        if (chunk != NULL)
            page_scan_chunk(chunk, slice.first, slice.count);
    }
    transaction_end();
}

bool capacity_page(uintptr_t address, struct page *page)
{
    if (!transaction_begin_if_holder())
        return false;

    const struct chunk *chunk = chunk_find(&scan.own, address);
    *page = chunk == NULL ? (struct page){ 0 }
                          : chunk->pages[(address - chunk->start) / kernel_page_size()];
    transaction_end();
    return page->blocks > 0;
}

bool capacity_move_in(uintptr_t address)
{
    struct page page;

    if (!transaction_begin_if_holder())
        return false;
    range_apply((struct range){ address, 1 }, page_move_in, NULL);
    transaction_end();
    return capacity_page(address, &page) && page.state == PAGE_IN_HBW;
}

void capacity_look_thoroughly(void)
{
    if (!transaction_begin_if_holder())
        return;
    page_scan_others(THOROUGHLY);
    page_scan_own(THOROUGHLY);
    transaction_end();
}

void capacity_finish(void)
{
    capacity_look_thoroughly();
    if (!transaction_begin())
        return;
    holder_retire(&scan.own);
    transaction_end();
}

void capacity_before_fork(struct record_process *child)
{
    if (child == NULL || !transaction_begin_if_holder())
        return;
    page_scan_own(THOROUGHLY); /* Shared pages would no longer be seen as ours. */
    holder_copy_to_child(&scan.own, child);
    transaction_end();
}

void capacity_in_child(struct record_process *child)
{
    transaction_start_process(scan.own.record, child, scan.is_real);
    if (!transaction_begin())
        return;
    holder_inherit(&scan.own);
    if (child->chunks != 0)
        transaction_join();
    transaction_end();
}

#include "harness/shim/capacity/ranges.h"

#include "harness/shared/record/account.h"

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

/* Only for a request are chunks made that do not exist yet. */
void range_apply(struct page_scan *scan, struct range range, page_action *act,
                 const struct hbw_request *request)
{
    for (struct slice slice = { .rest = range }; next_slice(&slice);) {
        struct chunk *chunk = request != NULL ? chunk_find_or_add(&scan->own, slice.address)
                                              : chunk_find(&scan->own, slice.address);

        for (size_t i = 0; chunk != NULL && i < slice.count; i++)
            act(scan, chunk, &chunk->pages[slice.first + i], request);
    }
}

void page_add_block(struct page_scan *scan, struct chunk *chunk, struct page *page,
                    const struct hbw_request *request)
{
    if (page->blocks++ > 0)
        return;

    /* Memory that can be refused counts from the start, since no NULL can come later. */
    bool counts_now =
        !scan->is_real && (page->state == PAGE_TOUCHED ||
                           outcome_when_full(scan->own.record, request->policy) == OUTCOME_NULL);

    *page = (struct page){ .site = record_ref_of(scan->own.record, request->site),
                           .blocks = 1,
                           .state = PAGE_UNTOUCHED,
                           .policy = (uint8_t)request->policy };
    chunk_watch_page(&scan->own, chunk);
    if (counts_now)
        page_scan_place(scan, &scan->own, chunk, page);
    else if (scan->is_real)
        scan->own.process->faults_seen =
            0; /* It may be resident already, and then brings no fault. */
}

void page_remove_block(struct page_scan *scan, struct chunk *chunk, struct page *page,
                       const struct hbw_request *request)
{
    (void)request;
    if (page->blocks > 0 && --page->blocks == 0) {
        scan->changed |= page->state != PAGE_UNTOUCHED;
        page_vacate(&scan->own, chunk, page);
    }
}

void page_bind(struct page_scan *scan, struct chunk *chunk, struct page *page,
               const struct hbw_request *request)
{
    if (page->blocks == 0)
        page_add_block(scan, chunk, page, request);
    page->policy = (uint8_t)request->policy;
}

void page_unmap(struct page_scan *scan, struct chunk *chunk, struct page *page,
                const struct hbw_request *request)
{
    page->blocks = page->blocks > 0;
    page_remove_block(scan, chunk, page, request);
    page->state = PAGE_UNTOUCHED;
}

/* Free pages are left alone: memkind discards them by the clock, which does not repeat. */
void page_discard(struct page_scan *scan, struct chunk *chunk, struct page *page,
                  const struct hbw_request *request)
{
    (void)request;
    if (page->blocks == 0 || page->state == PAGE_UNTOUCHED)
        return;
    scan->changed = true;
    page_vacate(&scan->own, chunk, page);
    page->state = PAGE_UNTOUCHED;
    chunk_watch_page(&scan->own, chunk);
}

void page_move_in(struct page_scan *scan, struct chunk *chunk, struct page *page,
                  const struct hbw_request *request)
{
    if (page->state != PAGE_SPILLED || account_room(scan->own.record) < kernel_page_size())
        return;
    page_discard(scan, chunk, page, request);
    page_scan_place(scan, &scan->own, chunk, page);
}

void range_look(struct page_scan *scan, struct range range)
{
    for (struct slice slice = { .rest = range }; next_slice(&slice);) {
        struct chunk *chunk = chunk_find(&scan->own, slice.address);

        if (chunk != NULL)
            page_scan_chunk(scan, chunk, slice.first, slice.count);
    }
}

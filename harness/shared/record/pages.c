#include "harness/shared/record/pages.h"

#include <string.h>

/* Chunks lie side by side, so that chains stay short up to many times this many. */
enum { BUCKETS = 16384 };

static record_ref own_buckets[BUCKETS];
static bool own_buckets_used;

static uintptr_t chunk_start(uintptr_t address)
{
    return address & ~(CHUNK_PAGES * kernel_page_size() - 1);
}

static record_ref *bucket_of(uintptr_t address)
{
    return &own_buckets[(address >> __builtin_ctzl(CHUNK_PAGES * kernel_page_size())) % BUCKETS];
}

static void index_chunk(const struct holder *own, struct chunk *chunk)
{
    record_ref *bucket = bucket_of(chunk->start);

    chunk->next_in_bucket = *bucket;
    *bucket = record_ref_of(own->record, chunk);
    own_buckets_used = true;
}

static struct chunk *add_chunk(const struct holder *holder, uintptr_t start)
{
    struct record *record = holder->record;
    struct chunk *chunk = record_at(record, record->spare_chunks);

    if (chunk != NULL)
        record->spare_chunks = chunk->next;
    else
        chunk = record_allocate(record, sizeof(*chunk));
    if (chunk == NULL)
        return NULL;

    *chunk = (struct chunk){ .start = start, .next = holder->process->chunks };
    holder->process->chunks = record_ref_of(record, chunk);
    return chunk;
}

struct chunk *chunk_find(const struct holder *own, uintptr_t address)
{
    uintptr_t start = chunk_start(address);

    RECORD_EACH (struct chunk, chunk, own->record, *bucket_of(address), next_in_bucket) {
        if (chunk->start == start)
            return chunk;
    }
    return NULL;
}

struct chunk *chunk_find_or_add(const struct holder *own, uintptr_t address)
{
    struct chunk *chunk = chunk_find(own, address);

    if (chunk == NULL) {
        chunk = add_chunk(own, chunk_start(address));
        if (chunk != NULL)
            index_chunk(own, chunk);
    }
    return chunk;
}

/* The list is in the order of allocation, which is our best guess at the order of touching. */
void chunk_watch_page(const struct holder *holder, struct chunk *chunk)
{
    struct record_process *process = holder->process;

    process->untouched_pages++;
    process->watched_chunks += chunk->untouched++ == 0;
    if (chunk->is_watched)
        return;

    struct chunk *last = record_at(holder->record, process->last_watched);
    chunk->is_watched = true;
    chunk->next_watched = 0;
    process->last_watched = record_ref_of(holder->record, chunk);
    *(last == NULL ? &process->first_watched : &last->next_watched) = process->last_watched;
}

/* The chunk leaves the list when that is next walked. */
void chunk_unwatch_page(const struct holder *holder, struct chunk *chunk)
{
    holder->process->untouched_pages--;
    holder->process->watched_chunks -= --chunk->untouched == 0;
}

void page_vacate(const struct holder *holder, struct chunk *chunk, struct page *page)
{
    int64_t bytes = (int64_t)kernel_page_size();

    if (page->state == PAGE_UNTOUCHED) {
        chunk_unwatch_page(holder, chunk);
        return;
    }
    if (page->state == PAGE_IN_HBW)
        account_add_hbw(holder, record_at(holder->record, page->site), -bytes);
    else if (page->state == PAGE_SPILLED)
        account_add_elsewhere(holder, -bytes);
    page->state = PAGE_TOUCHED;
}

void holder_join(const struct holder *holder, uint64_t started)
{
    holder->process->started = started;
    holder->process->is_holder = true;
    holder->process->next_holder = holder->record->holders;
    holder->record->holders = record_ref_of(holder->record, holder->process);
    holder->record->holder_count++;
}

static void leave_holders(struct record *record, struct record_process *process)
{
    record_ref *link = &record->holders;

    while (*link != 0 && record_at(record, *link) != process)
        link = &((struct record_process *)record_at(record, *link))->next_holder;
    if (*link != 0) {
        *link = process->next_holder;
        record->holder_count--;
    }
    process->is_holder = false;
}

void holder_retire(const struct holder *holder)
{
    struct record *record = holder->record;
    struct record_process *process = holder->process;

    process->ended = true;
    while (process->chunks != 0) {
        struct chunk *chunk = record_at(record, process->chunks);

        for (struct page *page = chunk->pages; page < chunk->pages + CHUNK_PAGES; page++) {
            if (page->blocks > 0)
                page_vacate(holder, chunk, page);
        }
        process->chunks = chunk->next;
        chunk->next = record->spare_chunks;
        record->spare_chunks = record_ref_of(record, chunk);
    }
    process->first_watched = process->last_watched = 0;
    if (!process->is_holder)
        return;

    account_add_hbw(holder, NULL, -(int64_t)process->account.in_hbw);
    account_add_elsewhere(holder, -(int64_t)process->account.elsewhere);
    account_add_promised(holder, -(int64_t)process->account.promised);
    leave_holders(record, process);
    account_sample(record, 0);
}

/* One that crashed has had its last look, and one that only inherited blocks has none to lose. */
void holder_write_off(const struct holder *holder)
{
    struct record_process *process = holder->process;

    if (process->signal == 0 && process->reached_hbw)
        process->uncounted_pages = process->untouched_pages;
    holder->record->cut_short |= process->uncounted_pages > 0;
    holder_retire(holder);
}

/* A page that both still share is the parent's. It counts as touched once the child has its own. */
void holder_copy_to_child(const struct holder *own, struct record_process *child)
{
    struct holder child_holder = { own->record, child };

    RECORD_EACH (const struct chunk, chunk, own->record, own->process->chunks, next) {
        struct chunk *copy = NULL;

        for (size_t i = 0; i < CHUNK_PAGES; i++) {
            if (chunk->pages[i].blocks == 0)
                continue;
            if (copy == NULL)
                copy = add_chunk(&child_holder, chunk->start);
            if (copy == NULL)
                return;
            copy->pages[i] = chunk->pages[i];
            copy->pages[i].state = PAGE_UNTOUCHED;
            chunk_watch_page(&child_holder, copy);
        }
    }
}

void holder_inherit(const struct holder *own)
{
    if (own_buckets_used)
        memset(own_buckets, 0, sizeof(own_buckets));
    RECORD_EACH (struct chunk, chunk, own->record, own->process->chunks, next)
        index_chunk(own, chunk);
}

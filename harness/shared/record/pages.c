#include "harness/shared/record/pages.h"

#include <string.h>

/* Chunks lie side by side, so that chains stay short until the record is full. */
enum { BUCKETS = 32768 };

static record_ref *bucket_of(const struct holder *holder, uintptr_t start)
{
    record_ref *buckets = record_at(holder->record, holder->record->chunk_buckets);
    const uintptr_t number = start >> __builtin_ctzl(CHUNK_PAGES * kernel_page_size());

    return &buckets[(number + record_ref_of(holder->record, holder->process) / 16) % BUCKETS];
}

struct chunk *chunk_at(const struct holder *holder, uintptr_t address)
{
    const uintptr_t start = chunk_start(address);
    const record_ref process = record_ref_of(holder->record, holder->process);

    if (holder->process->chunks == 0)
        return NULL;
    RECORD_EACH (struct chunk, chunk, holder->record, *bucket_of(holder, start), next_in_bucket) {
        if (chunk->start == start && chunk->process == process)
            return chunk;
    }
    return NULL;
}

static struct chunk *add_chunk(const struct holder *holder, uintptr_t start)
{
    struct record *record = holder->record;
    struct chunk *chunk = record_at(record, record->spare_chunks);

    if (record->chunk_buckets == 0)
        record->chunk_buckets =
            record_ref_of(record, record_allocate(record, BUCKETS * sizeof(record_ref)));
    if (chunk != NULL)
        record->spare_chunks = chunk->next;
    else if (record->chunk_buckets != 0)
        chunk = record_allocate(record, sizeof(*chunk));
    if (chunk == NULL)
        return NULL;

    record_ref *bucket = bucket_of(holder, start);
    /* Without optimisation, a literal would put a whole chunk on the program's stack. */
    memset(chunk, 0, sizeof(*chunk));
    chunk->start = start;
    chunk->process = record_ref_of(record, holder->process);
    chunk->next = holder->process->chunks;
    chunk->next_in_bucket = *bucket;
    holder->process->chunks = *bucket = record_ref_of(record, chunk);
    return chunk;
}

struct page *page_at(const struct holder *holder, uintptr_t address)
{
    struct chunk *chunk = chunk_at(holder, address);

    return chunk == NULL ? NULL : &chunk->pages[(address - chunk->start) / kernel_page_size()];
}

/* The list is in the order of allocation, which is our last guess at the order of writing. */
void chunk_watch(const struct holder *holder, struct chunk *chunk)
{
    struct record_process *process = holder->process;

    chunk->is_quiet = false;
    if (chunk->is_watched)
        return;

    struct chunk *last = record_at(holder->record, process->last_watched);
    process->watched_chunks++;
    chunk->is_watched = true;
    chunk->next_watched = 0;
    process->last_watched = record_ref_of(holder->record, chunk);
    *(last == NULL ? &process->first_watched : &last->next_watched) = process->last_watched;
}

bool chunk_is_blank(const struct chunk *chunk)
{
    for (size_t i = 0; i < CHUNK_PAGES; i++) {
        if (chunk->pages[i].state != PAGE_UNTOUCHED || chunk->pages[i].site != chunk->pages[0].site)
            return false;
    }
    return true;
}

void chunks_quieten(const struct holder *holder, struct range block)
{
    const size_t chunk_size = CHUNK_PAGES * kernel_page_size();

    for (size_t offset = chunk_size; offset + 2 * chunk_size <= block.size; offset += chunk_size) {
        struct chunk *chunk = chunk_at(holder, block.start + offset);

        if (chunk != NULL)
            chunk->is_quiet = chunk_is_blank(chunk);
    }
}

void chunks_release(const struct holder *holder)
{
    struct record *record = holder->record;
    struct record_process *process = holder->process;

    process->first_watched = process->last_watched = 0;
    process->watched_chunks = 0;
    while (process->chunks != 0) {
        const record_ref ref = process->chunks;
        struct chunk *chunk = record_at(record, ref);

        process->chunks = chunk->next;
        record_unlink(record, bucket_of(holder, chunk->start), chunk, &chunk->next_in_bucket);
        chunk->next = record->spare_chunks;
        record->spare_chunks = ref;
    }
}

struct page_walk page_walk(const struct holder *holder, struct range range)
{
    const size_t page_size = kernel_page_size();

    return (struct page_walk){ .holder = holder,
                               .page_size = page_size,
                               .next = range.start & ~(page_size - 1),
                               .end = range.size > 0 ? range.start + range.size : 0 };
}

struct page_walk page_walk_adding(const struct holder *holder, struct range range)
{
    struct page_walk walk = page_walk(holder, range);

    walk.adds = true;
    return walk;
}

bool page_walk_enter_chunk(struct page_walk *walk)
{
    while (walk->next < walk->end) {
        const uintptr_t start = chunk_start(walk->next);

        walk->chunk = chunk_at(walk->holder, start);
        if (walk->chunk == NULL && walk->adds)
            walk->chunk = add_chunk(walk->holder, start);
        if (walk->chunk != NULL) {
            walk->page =
                &walk->chunk->pages[(walk->next - start) >> __builtin_ctzl(walk->page_size)];
            return true;
        }
        walk->next = start + CHUNK_PAGES * walk->page_size;
    }
    return false;
}

void page_walk_skip_chunk(struct page_walk *walk)
{
    walk->next = walk->chunk->start + CHUNK_PAGES * walk->page_size;
    walk->chunk = NULL;
}

/*
 * The page table of the model: those pages of a process that a policy could send to HBW.
 * It lies in the record, so that any process can bring another's up to date. Hold its lock.
 */
#ifndef HARNESS_SHARED_RECORD_PAGES_H
#define HARNESS_SHARED_RECORD_PAGES_H

#include "harness/shared/record/account.h"
#include "harness/shared/record/kernel.h"

enum { CHUNK_PAGES = RESIDENCY_PAGES_MAX };

struct range {
    uintptr_t start;
    size_t size;
};

enum page_state {
    PAGE_UNKNOWN, /* It is not followed. */
    PAGE_UNTOUCHED,
    PAGE_PLACED,
    PAGE_IDLE,   /* It was written and given back. It costs nothing until a block gets it. */
    PAGE_FORKED, /* It is a frame, until this process or the last other one makes a copy. */
    PAGE_COMMON, /* It is a frame for good: the mapping is shared. */
};

enum page_flag {
    PAGE_FOUND = 1,  /* It was just seen to be written, and waits for its turn. */
    PAGE_VACANT = 2, /* Its last block from memkind has gone. */
    PAGE_HUGE = 4,
    PAGE_INHERITED = 8, /* It has been shared since a fork, at which it was not followed yet. */
    PAGE_LATE = 16,     /* Its mapping is newly known, and no search has seen it unwritten. */
};

struct page {
    union {
        record_ref site;
        record_ref frame;
    };
    uint16_t blocks; /* From memkind. */
    uint16_t policy; /* Of its range. */
    uint8_t node;
    uint8_t wanted;
    uint8_t state; /* enum page_state */
    uint8_t flags; /* enum page_flag */
};

struct chunk {
    uintptr_t start;
    record_ref process;
    record_ref next;
    record_ref next_in_bucket;
    record_ref next_watched;
    bool is_watched;
    bool is_all_known;
    bool has_found;
    bool is_quiet; /* It lies inside a block, and no page in or beside it was seen written. */
    struct page pages[CHUNK_PAGES];
};

static inline bool is_shared_since_fork(const struct page *page)
{
    return page->state == PAGE_FORKED || (page->flags & PAGE_INHERITED) != 0;
}

static inline uintptr_t chunk_start(uintptr_t address)
{
    return address & ~(CHUNK_PAGES * kernel_page_size() - 1);
}

/* NULL if no page near the address is followed. */
struct chunk *chunk_at(const struct holder *holder, uintptr_t address);
struct page *page_at(const struct holder *holder, uintptr_t address);

/* The next look has to read this chunk. */
void chunk_watch(const struct holder *holder, struct chunk *chunk);

/* Whether all its pages are untouched, and of one site. */
bool chunk_is_blank(const struct chunk *chunk);

/* For a new block: looks may pass over its blank inner chunks. */
void chunks_quieten(const struct holder *holder, struct range block);

/* Hands back every chunk of a process. */
void chunks_release(const struct holder *holder);

/* Goes through the pages that a range touches. */
struct page_walk {
    const struct holder *holder;
    bool adds; /* Otherwise it passes over the chunks that do not exist. */
    size_t page_size;
    uintptr_t next;
    uintptr_t end;

    uintptr_t address;
    struct chunk *chunk;
    struct page *page;
};

struct page_walk page_walk(const struct holder *holder, struct range range);
struct page_walk page_walk_adding(const struct holder *holder, struct range range);
bool page_walk_enter_chunk(struct page_walk *walk);
void page_walk_skip_chunk(struct page_walk *walk);

static inline bool page_walk_next(struct page_walk *walk)
{
    if (walk->next >= walk->end)
        return false;
    if ((walk->chunk == NULL || ++walk->page == walk->chunk->pages + CHUNK_PAGES) &&
        !page_walk_enter_chunk(walk))
        return false;
    walk->address = walk->next;
    walk->next += walk->page_size;
    return true;
}

static inline struct range chunk_range(const struct chunk *chunk)
{
    return (struct range){ chunk->start, CHUNK_PAGES * kernel_page_size() };
}

#endif

/*
 * The pages of a process that belong to HBW blocks, and where each has landed.
 * They lie in the record, so that any process can bring another's up to date. Hold its lock.
 */
#ifndef HARNESS_SHARED_RECORD_PAGES_H
#define HARNESS_SHARED_RECORD_PAGES_H

#include "harness/shared/record/account.h"
#include "harness/shared/record/kernel.h"

enum { CHUNK_PAGES = RESIDENCY_PAGES_MAX };

/* How a block is tied to the HBW node. */
enum policy {
    POLICY_BIND,
    POLICY_PREFERRED,
    POLICY_INTERLEAVE,
    POLICY_BIND_HUGE,
    POLICY_PREFERRED_HUGE,
};

enum page_state {
    PAGE_UNTOUCHED,
    PAGE_TOUCHED, /* By a block that is gone. It costs nothing until another block gets it. */
    PAGE_IN_HBW,
    PAGE_SPILLED,
};

struct page {
    record_ref site; /* Of the first block on it. */
    uint16_t blocks;
    uint8_t state;  /* enum page_state */
    uint8_t policy; /* enum policy */
};

struct chunk {
    uintptr_t start;
    record_ref next;
    record_ref next_in_bucket;
    record_ref next_watched;
    bool is_watched;
    uint16_t untouched; /* Pages that are in use and were not yet seen resident. */
    struct page pages[CHUNK_PAGES];
};

/* Only for our own process. NULL if there is no such chunk, or no room in the record for one. */
struct chunk *chunk_find(const struct holder *own, uintptr_t address);
struct chunk *chunk_find_or_add(const struct holder *own, uintptr_t address);

/* Counts a page of the chunk as untouched, or no longer so. */
void chunk_watch_page(const struct holder *holder, struct chunk *chunk);
void chunk_unwatch_page(const struct holder *holder, struct chunk *chunk);

/* Takes a page that is in use out of the accounts, and leaves it as the kernel has it. */
void page_vacate(const struct holder *holder, struct chunk *chunk, struct page *page);

/* Makes it one of those who share the capacity. */
void holder_join(const struct holder *holder, uint64_t started);

/* The process has ended: all that it held is free again. */
void holder_retire(const struct holder *holder);

/* Retires one whose memory went without a last look: it was killed, or ran exec. */
void holder_write_off(const struct holder *holder);

/* Before fork: gives the child the same blocks, and none of their memory. */
void holder_copy_to_child(const struct holder *own, struct record_process *child);

/* After fork, in the child. */
void holder_inherit(const struct holder *own);

#endif

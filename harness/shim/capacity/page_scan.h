/*
 * Finds the pages that have been touched since it last looked, and does with each what the
 * kernel would have done at the touch: place it in HBW, spill it, or kill its owner.
 * Call these inside a transaction.
 */
#ifndef HARNESS_SHIM_CAPACITY_PAGE_SCAN_H
#define HARNESS_SHIM_CAPACITY_PAGE_SCAN_H

#include "harness/shared/record/pages.h"

struct page_scan {
    struct holder own; /* Its process is NULL outside a run. */
    bool is_real;      /* The kernel has placed the pages already: ask it where. */

    /* What the transaction has found. The lock lets only one run at a time. */
    bool changed;      /* Some page was placed or vacated. */
    uint64_t unserved; /* Bytes that fit nowhere. */
    struct record_process *victim;
    int signal;
};

extern struct page_scan scan;

enum scan_effort {
    IF_WORTH_IT, /* Only if the process has had page faults enough to pay for the search. */
    THOROUGHLY,
};

enum exhaustion_outcome outcome_when_full(const struct record *record, enum policy policy);

/* For a page that is in use, is known to be resident, and is counted as untouched. */
void page_scan_place(const struct holder *holder, struct chunk *chunk, struct page *page);

/* Looks at some pages of one chunk of our own. */
void page_scan_chunk(struct chunk *chunk, size_t first, size_t count);

/* Looks at all our own pages. Returns whether it found any. */
bool page_scan_own(enum scan_effort effort);

/* Looks at the other processes' pages, and retires those that have died. */
void page_scan_others(enum scan_effort effort);

#endif

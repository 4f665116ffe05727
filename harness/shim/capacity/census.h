/*
 * Finds the pages that have been touched since it last looked, and does with each what the
 * kernel would have done at the touch: place it in HBW, spill it, or kill its owner.
 * Hold the record's lock until after census_end.
 */
#ifndef HARNESS_SHIM_CAPACITY_CENSUS_H
#define HARNESS_SHIM_CAPACITY_CENSUS_H

#include "harness/shared/record/pages.h"

struct census {
    struct holder own;
    bool is_real;      /* The kernel has placed the pages already: ask it where. */
    bool changed;      /* Some page was placed or vacated. */
    uint64_t unserved; /* Bytes that fit nowhere. */
    struct record_process *victim;
    int signal;
};

enum diligence {
    IF_WORTH_IT, /* Only if the process has had page faults enough to pay for the search. */
    THOROUGHLY,
};

enum outcome outcome_when_full(const struct record *record, enum policy policy);

/* For a page that is in use, is known to be resident, and is counted as untouched. */
void census_place(struct census *census, const struct holder *holder, struct chunk *chunk,
                  struct page *page);

/* Looks at some pages of one chunk of our own. */
void census_of_pages(struct census *census, struct chunk *chunk, size_t first, size_t count);

/* Looks at all our own pages. Returns whether it found any. */
bool census_of_own(struct census *census, enum diligence diligence);

/* Looks at the other processes' pages, and retires those that have died. */
void census_of_others(struct census *census, enum diligence diligence);

/* Keeps the books and kills the victim. If that is us, returns the signal to die of instead. */
int census_end(struct census *census);

#endif

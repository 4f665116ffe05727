/* The pages that one look has found, taken in rows. */
#ifndef HARNESS_SHARED_RECORD_STRETCHES_H
#define HARNESS_SHARED_RECORD_STRETCHES_H

#include "harness/shared/record/pages.h"

/* A stretch is a row of found pages with one site. Its neighbours tell when it was written. */
enum turn {
    TURN_EARLIER,   /* It was written before the last look, in a mapping that was not known. */
    TURN_CONTINUED, /* It was being written at the last look already. */
    TURN_COMPLETED,
    TURN_BEGUN, /* It is being written now. */
    TURN_COUNT,
};

struct stretch {
    struct range range;
    record_ref site;
    enum turn turn;
    bool meets_placed; /* Its block goes on with pages that were written earlier. */
};

/* `page` may be NULL. */
bool page_is_found(const struct holder *holder, struct page *page, record_ref site);

bool page_is_in_state(const struct holder *holder, uintptr_t address, record_ref site,
                      enum page_state state);

bool site_is_block(const struct holder *holder, record_ref ref);

struct stretch stretch_from(const struct holder *holder, uintptr_t start, record_ref site);

/* A few pages, such as the allocator's own, are not what filled the node. */
bool stretch_is_stray(struct stretch stretch);

/* Some pages outside all blocks come with any work: a header, a new thread's stack, its arena. */
bool stretch_is_incidental(const struct holder *holder, struct stretch stretch);

#endif

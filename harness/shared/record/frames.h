/* Pages that several processes map: after fork, or in a shared mapping. Hold the record's lock. */
#ifndef HARNESS_SHARED_RECORD_FRAMES_H
#define HARNESS_SHARED_RECORD_FRAMES_H

#include "harness/shared/record/pages.h"

/* A shared object has a frame for each place ever mapped, and one that counts its users. */
struct page_frame {
    struct page page; /* Untouched or placed. */
    uint32_t users;
    record_ref payer; /* The process that it counts for. */
    record_ref next;
    record_ref object;
    record_ref next_of_object;
    uint64_t key; /* Of a shared object or of a place in it; or 0. */
};

static inline struct page_frame *frame_of(const struct record *record, const struct page *page)
{
    return page->state == PAGE_FORKED || page->state == PAGE_COMMON ? record_at(record, page->frame)
                                                                    : NULL;
}

/* What has the page's site and node. */
static inline struct page *page_contents(const struct record *record, struct page *page)
{
    struct page_frame *frame = frame_of(record, page);

    return frame != NULL ? &frame->page : page;
}

/* A shared mapping has one policy for all who map it. */
static inline uint16_t *page_policy(const struct record *record, struct page *page)
{
    return page->state == PAGE_COMMON ? &page_contents(record, page)->policy : &page->policy;
}

/* Moves the page's contents into a new frame. Without room for one, the page stays as it is. */
void frame_make(const struct holder *holder, struct page *page);

/* Makes an untouched page that place of a shared object, if there is room. */
void frame_share(const struct holder *holder, struct page *page, uint64_t object_key,
                 uint64_t place);

static inline void frame_add_user(const struct record *record, struct page_frame *frame)
{
    (frame->object != 0 ? (struct page_frame *)record_at(record, frame->object) : frame)->users++;
}

/* For one that has no user left. */
void frame_discard(struct record *record, struct page_frame *frame);

#endif

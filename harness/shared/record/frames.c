#include "harness/shared/record/frames.h"

enum { BUCKETS = 65536 };

static record_ref *bucket_of(const struct record *record, uint64_t key)
{
    record_ref *buckets = record_at(record, record->frame_buckets);

    return &buckets[key % BUCKETS];
}

struct page_frame *frame_find(const struct record *record, uint64_t key)
{
    if (record->frame_buckets == 0)
        return NULL;
    RECORD_EACH (struct page_frame, frame, record, *bucket_of(record, key), next) {
        if (frame->key == key)
            return frame;
    }
    return NULL;
}

static struct page_frame *take_frame(struct record *record)
{
    struct page_frame *frame = record_at(record, record->spare_frames);

    if (frame == NULL)
        return record_allocate(record, sizeof(*frame));
    record->spare_frames = frame->next;
    return frame;
}

void frame_make(const struct holder *holder, struct page *page, uint64_t key)
{
    struct record *record = holder->record;

    if (key != 0 && record->frame_buckets == 0)
        record->frame_buckets =
            record_ref_of(record, record_allocate(record, BUCKETS * sizeof(record_ref)));

    struct page_frame *frame = key == 0 || record->frame_buckets != 0 ? take_frame(record) : NULL;
    if (frame == NULL)
        return;
    *frame = (struct page_frame){
        .page = *page, .users = 1, .payer = record_ref_of(record, holder->process), .key = key
    };
    page->frame = record_ref_of(record, frame);
    page->state = key != 0 ? PAGE_COMMON : PAGE_FORKED;
    if (key != 0) {
        frame->next = *bucket_of(record, key);
        *bucket_of(record, key) = page->frame;
    }
}

void frame_discard(struct record *record, struct page_frame *frame)
{
    const record_ref ref = record_ref_of(record, frame);

    if (frame->key != 0) {
        record_ref *link = bucket_of(record, frame->key);

        while (*link != 0 && *link != ref)
            link = &((struct page_frame *)record_at(record, *link))->next;
        if (*link == ref)
            *link = frame->next;
    }
    frame->next = record->spare_frames;
    record->spare_frames = ref;
}

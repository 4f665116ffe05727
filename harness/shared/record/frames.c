#include "harness/shared/record/frames.h"

enum { BUCKETS = 65536 };

static record_ref *bucket_of(const struct record *record, uint64_t key)
{
    record_ref *buckets = record_at(record, record->frame_buckets);

    return &buckets[key % BUCKETS];
}

static struct page_frame *find(const struct record *record, uint64_t key)
{
    RECORD_EACH (struct page_frame, frame, record, *bucket_of(record, key), next) {
        if (frame->key == key)
            return frame;
    }
    return NULL;
}

static struct page_frame *add(const struct holder *holder, struct page contents, uint64_t key)
{
    struct record *record = holder->record;
    struct page_frame *frame = record_at(record, record->spare_frames);

    if (frame != NULL)
        record->spare_frames = frame->next;
    else if ((frame = record_allocate(record, sizeof(*frame))) == NULL)
        return NULL;
    *frame = (struct page_frame){ .page = contents,
                                  .payer = record_ref_of(record, holder->process),
                                  .key = key };
    if (key != 0) {
        frame->next = *bucket_of(record, key);
        *bucket_of(record, key) = record_ref_of(record, frame);
    }
    return frame;
}

void frame_make(const struct holder *holder, struct page *page)
{
    struct page_frame *frame = add(holder, *page, 0);

    if (frame == NULL)
        return;
    frame->users = 1;
    page->frame = record_ref_of(holder->record, frame);
    page->state = PAGE_FORKED;
}

void frame_share(const struct holder *holder, struct page *page, uint64_t object_key,
                 uint64_t place)
{
    struct record *record = holder->record;
    const struct page untouched = { .site = page->site, .state = PAGE_UNTOUCHED };

    if (record->frame_buckets == 0)
        record->frame_buckets =
            record_ref_of(record, record_allocate(record, BUCKETS * sizeof(record_ref)));
    if (record->frame_buckets == 0)
        return;

    struct page_frame *object = find(record, object_key);
    struct page_frame *frame = find(record, object_key + 1 + place);
    if (object == NULL && (object = add(holder, untouched, object_key)) == NULL)
        return;
    if (frame == NULL) {
        if ((frame = add(holder, untouched, object_key + 1 + place)) == NULL)
            return;
        frame->object = record_ref_of(record, object);
        frame->next_of_object = object->next_of_object;
        object->next_of_object = record_ref_of(record, frame);
    }
    object->users++;
    page->frame = record_ref_of(record, frame);
    page->state = PAGE_COMMON;
}

void frame_discard(struct record *record, struct page_frame *frame)
{
    if (frame->key != 0)
        record_unlink(record, bucket_of(record, frame->key), frame, &frame->next);
    frame->next = record->spare_frames;
    record->spare_frames = record_ref_of(record, frame);
}

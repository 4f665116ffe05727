#include "harness/shared/record/turns.h"

#include "harness/shared/macros.h"
#include "harness/shared/record/audit.h"
#include "harness/shared/record/blame.h"
#include "harness/shared/record/placing.h"
#include "harness/shared/record/writers.h"

struct dealing {
    const struct holder *holder;
    enum copier copier;
    bool late_pages_are_old;
    struct writer_choice writer;
    struct suspects suspects;
    size_t longest;          /* Of the stretches that were placed. */
    struct stretch previous; /* In this pass. */
};

/* A loop that passes over pages which it finds written seems to be continued after them. */
static bool is_rest_of(struct stretch stretch, struct stretch previous)
{
    return stretch.turn == TURN_CONTINUED && previous.meets_placed &&
           previous.site == stretch.site && previous.range.start < stretch.range.start;
}

/* Both ends count, since a stack grows downwards. */
static bool is_late(const struct holder *holder, struct stretch stretch)
{
    const struct page *first = page_at(holder, stretch.range.start);
    const struct page *last = page_at(holder, stretch.range.start + stretch.range.size - 1);

    return !site_is_block(holder, stretch.site) && (first->flags & last->flags & PAGE_LATE) != 0;
}

static void place(struct dealing *dealing, struct page *page, struct write write)
{
    const struct holder *holder = dealing->holder;
    const uint8_t real_node = page->node;

    page->flags &= (uint8_t) ~(PAGE_FOUND | PAGE_LATE);
    page_adopt(holder, page);
    if (is_shared_since_fork(page) && dealing->copier == COPIER_SELF)
        page_drop(holder, page);
    if (dealing->copier != COPIER_UNKNOWN)
        page->flags &= (uint8_t)~PAGE_INHERITED;
    if (page_contents(holder->record, page)->state != PAGE_UNTOUCHED)
        return;

    write.thread = writer_next(holder, &dealing->writer);
    audit_for_write(holder, page, write);
    page->node = real_node;
    page_place(holder, page, write);
}

static void move_frontier(struct dealing *dealing, struct stretch stretch)
{
    if (stretch_is_stray(stretch) ||
        (stretch.range.size < dealing->longest && stretch.turn != TURN_BEGUN) ||
        (dealing->copier != COPIER_SELF &&
         is_shared_since_fork(page_at(dealing->holder, stretch.range.start))))
        return;
    dealing->longest = stretch.range.size;
    dealing->holder->process->frontier = stretch.range.start + stretch.range.size;
}

/* Such a stretch says nothing of where the writing goes on. */
static bool is_aside(const struct dealing *dealing, struct stretch stretch)
{
    return stretch.turn == TURN_EARLIER || (stretch_is_incidental(dealing->holder, stretch) &&
                                            site_being_filled(&dealing->suspects) != 0);
}

static void place_stretch(struct dealing *dealing, struct stretch stretch)
{
    const record_ref blamed = site_to_blame(&dealing->suspects, stretch);

    writer_choose_for(dealing->holder, &dealing->writer, stretch.range.size / kernel_page_size());
    if (!is_aside(dealing, stretch))
        move_frontier(dealing, stretch);
    for (struct page_walk walk = page_walk(dealing->holder, stretch.range); page_walk_next(&walk);)
        place(dealing, walk.page,
              (struct write){ .address = walk.address,
                              .blamed = blamed,
                              .is_old = stretch.turn == TURN_EARLIER });
}

/* Other stretches may follow old pages by chance. This one was surely under way. */
static void place_from_frontier(struct dealing *dealing)
{
    const struct holder *holder = dealing->holder;
    struct page *page = page_at(holder, holder->process->frontier);

    if (page == NULL || (page->flags & PAGE_FOUND) == 0)
        return;

    const struct stretch stretch =
        stretch_from(holder, holder->process->frontier, page_contents(holder->record, page)->site);
    if (stretch.turn == TURN_CONTINUED)
        place_stretch(dealing, stretch);
}

/* Places the stretches of one turn and those before it. With TURN_COUNT, only surveys them all. */
static void deal_chunk(struct dealing *dealing, struct chunk *chunk, enum turn turn)
{
    const struct holder *holder = dealing->holder;
    const size_t page_size = kernel_page_size();

    for (size_t i = 0; i < CHUNK_PAGES; i++) {
        if ((chunk->pages[i].flags & PAGE_FOUND) == 0)
            continue;

        const uintptr_t address = chunk->start + i * page_size;
        const record_ref site = page_contents(holder->record, &chunk->pages[i])->site;
        if (page_is_found(
                holder, i > 0 ? &chunk->pages[i - 1] : page_at(holder, address - page_size), site))
            continue;

        struct stretch stretch = stretch_from(holder, address, site);
        if (is_rest_of(stretch, dealing->previous))
            stretch.turn = dealing->previous.turn;
        if (dealing->late_pages_are_old && is_late(holder, stretch))
            stretch.turn = TURN_EARLIER;
        dealing->previous = stretch;
        if (turn == TURN_COUNT)
            suspects_note(&dealing->suspects, stretch);
        else if (stretch.turn <= turn)
            place_stretch(dealing, stretch);
        i += stretch.range.size / page_size - 1;
    }
}

void turns_take(const struct holder *holder, enum copier copier, bool late_pages_are_old)
{
    static const enum turn passes[] = { TURN_COUNT, TURN_EARLIER, TURN_CONTINUED, TURN_COMPLETED,
                                        TURN_BEGUN };
    const record_ref first = holder->process->first_watched;
    struct dealing dealing = { .holder = holder,
                               .copier = copier,
                               .suspects = { .holder = holder },
                               .late_pages_are_old = late_pages_are_old };

    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        if (passes[pass] == TURN_EARLIER && !late_pages_are_old)
            continue;
        dealing.previous = (struct stretch){ 0 };
        if (passes[pass] == TURN_CONTINUED)
            place_from_frontier(&dealing);
        RECORD_EACH (struct chunk, chunk, holder->record, first, next_watched) {
            if (chunk->has_found)
                deal_chunk(&dealing, chunk, passes[pass]);
            chunk->has_found &= passes[pass] != TURN_BEGUN;
        }
    }
}

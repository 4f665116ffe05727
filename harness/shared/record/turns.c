#include "harness/shared/record/turns.h"

#include "harness/shared/macros.h"
#include "harness/shared/record/audit.h"
#include "harness/shared/record/placing.h"
#include "harness/shared/record/writers.h"

/* A stretch is a row of found pages with one site. Its neighbours tell when it was written. */
enum turn {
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

struct dealing {
    const struct holder *holder;
    enum copier copier;
    uint64_t overdue;
    record_ref earlier_site; /* What was being filled before this look. */
    struct writer_choice writer;
    record_ref last_sites[TURN_COUNT];
    size_t largest[TURN_COUNT];
    size_t longest;          /* Of the stretches that were placed. */
    struct stretch previous; /* In this pass. */
};

static bool is_in_state(const struct holder *holder, uintptr_t address, record_ref site,
                        enum page_state state)
{
    struct page *page = page_at(holder, address);
    const struct page *contents = page != NULL ? page_contents(holder->record, page) : NULL;

    return contents != NULL && contents->site == site && contents->state == state;
}

static bool is_found(const struct holder *holder, struct page *page, record_ref site)
{
    return page != NULL && (page->flags & PAGE_FOUND) != 0 &&
           page_contents(holder->record, page)->site == site;
}

/* One placed page before it may hold only the allocator's header. */
static struct stretch stretch_from(const struct holder *holder, uintptr_t start, record_ref site)
{
    const size_t page_size = kernel_page_size();
    struct page_walk walk = page_walk(holder, (struct range){ start, SIZE_MAX / 2 });
    uintptr_t end = start;

    /* The walk would search on through all the chunks that do not exist. */
    while ((end % (CHUNK_PAGES * page_size) != 0 || page_at(holder, end) != NULL) &&
           page_walk_next(&walk) && is_found(holder, walk.page, site))
        end += page_size;

    const bool is_continued = is_in_state(holder, start - page_size, site, PAGE_PLACED) &&
                              is_in_state(holder, start - 2 * page_size, site, PAGE_PLACED);
    const bool is_unfinished = is_in_state(holder, end, site, PAGE_UNTOUCHED) &&
                               is_in_state(holder, end + page_size, site, PAGE_UNTOUCHED);
    return (struct stretch){ { start, end - start },
                             site,
                             is_continued    ? TURN_CONTINUED
                             : is_unfinished ? TURN_BEGUN
                                             : TURN_COMPLETED,
                             is_in_state(holder, end, site, PAGE_PLACED) };
}

/* A loop that passes over pages which it finds written seems to be continued after them. */
static bool is_rest_of(struct stretch stretch, struct stretch previous)
{
    return stretch.turn == TURN_CONTINUED && previous.meets_placed &&
           previous.site == stretch.site && previous.range.start < stretch.range.start;
}

/* A few pages, such as the allocator's own, are not what filled the node. */
static bool is_stray(struct stretch stretch)
{
    return stretch.range.size <= 2 * kernel_page_size();
}

static void place(struct dealing *dealing, struct page *page, struct write write)
{
    const struct holder *holder = dealing->holder;
    const uint8_t real_node = page->node;

    page->flags &= (uint8_t)~PAGE_FOUND;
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
    if (is_stray(stretch) ||
        (stretch.range.size < dealing->longest && stretch.turn != TURN_BEGUN) ||
        (dealing->copier != COPIER_SELF &&
         is_shared_since_fork(page_at(dealing->holder, stretch.range.start))))
        return;
    dealing->longest = stretch.range.size;
    dealing->holder->process->frontier = stretch.range.start + stretch.range.size;
}

static bool is_block(const struct holder *holder, record_ref ref)
{
    const struct record_site *site = record_at(holder->record, ref);

    return site != NULL && site->stack.depth > 0;
}

/* 0 if the address lies in no block. */
static record_ref block_at(const struct holder *holder, uintptr_t address)
{
    struct page *page = page_at(holder, address);
    const record_ref site = page != NULL ? page_contents(holder->record, page)->site : 0;

    return is_block(holder, site) ? site : 0;
}

/*
 * Some pages outside all blocks come with any work: a header, a new thread's stack, its arena.
 * Others were written before the last look, and their mapping has only now been noticed.
 */
static bool is_incidental(const struct dealing *dealing, struct stretch stretch)
{
    enum { INCIDENTAL_PAGES = 16 };
    const uint64_t pages = stretch.range.size / kernel_page_size();
    const bool is_late = (page_at(dealing->holder, stretch.range.start)->flags & PAGE_LATE) != 0;

    return !is_block(dealing->holder, stretch.site) &&
           (pages <= INCIDENTAL_PAGES || (is_late && pages <= dealing->overdue));
}

/* That is the block which malloc wrote a header behind, or else what is being filled. */
static record_ref site_behind_incident(const struct dealing *dealing, struct stretch stretch)
{
    static const enum turn latest_first[] = { TURN_BEGUN, TURN_CONTINUED, TURN_COMPLETED };
    const struct holder *holder = dealing->holder;
    const record_ref before = block_at(holder, stretch.range.start - 1);

    if (before != 0 && is_stray(stretch) && stretch.site == holder->process->areas[AREA_HEAP])
        return before;
    for (size_t i = 0; i < COUNT_OF(latest_first); i++) {
        if (dealing->last_sites[latest_first[i]] != 0)
            return dealing->last_sites[latest_first[i]];
    }
    return dealing->earlier_site;
}

/*
 * Blocks that are written side by side overflow together. Naming the last of them keeps the blame
 * from depending on when the look came.
 */
static void place_stretch(struct dealing *dealing, struct stretch stretch)
{
    record_ref blamed = stretch.turn == TURN_COMPLETED ? 0 : dealing->last_sites[stretch.turn];

    if (blamed == 0 && is_incidental(dealing, stretch))
        blamed = site_behind_incident(dealing, stretch);
    writer_choose_for(dealing->holder, &dealing->writer, stretch.range.size / kernel_page_size());
    move_frontier(dealing, stretch);
    for (struct page_walk walk = page_walk(dealing->holder, stretch.range); page_walk_next(&walk);)
        place(dealing, walk.page, (struct write){ .address = walk.address, .blamed = blamed });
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

/* One that is dwarfed by another, as a library's few pages are by an array, is not to blame. */
static void note_stretch(struct dealing *dealing, struct stretch stretch)
{
    enum { DWARFING = 8 };
    size_t *largest = &dealing->largest[stretch.turn];

    if (is_stray(stretch) || is_incidental(dealing, stretch))
        return;
    if (stretch.range.size * DWARFING >= *largest)
        dealing->last_sites[stretch.turn] = stretch.site;
    if (stretch.range.size > *largest)
        *largest = stretch.range.size;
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
        if (is_found(holder, i > 0 ? &chunk->pages[i - 1] : page_at(holder, address - page_size),
                     site))
            continue;

        struct stretch stretch = stretch_from(holder, address, site);
        if (is_rest_of(stretch, dealing->previous))
            stretch.turn = dealing->previous.turn;
        dealing->previous = stretch;
        if (turn == TURN_COUNT)
            note_stretch(dealing, stretch);
        else if (stretch.turn <= turn)
            place_stretch(dealing, stretch);
        i += stretch.range.size / page_size - 1;
    }
}

void turns_take(const struct holder *holder, enum copier copier, uint64_t overdue)
{
    static const enum turn passes[] = { TURN_COUNT, TURN_CONTINUED, TURN_COMPLETED, TURN_BEGUN };
    const record_ref first = holder->process->first_watched;
    struct dealing dealing = { .holder = holder,
                               .copier = copier,
                               .overdue = overdue,
                               .earlier_site = holder->process->latest_site };

    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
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

#include "harness/shared/record/blame.h"

#include "harness/shared/record/frames.h"
#include "harness/shared/record/placing.h"

/* 0 if the address lies in no block. */
static record_ref block_at(const struct holder *holder, uintptr_t address)
{
    struct page *page = page_at(holder, address);
    const record_ref site = page != NULL ? page_contents(holder->record, page)->site : 0;

    return site_is_block(holder, site) ? site : 0;
}

/* That is the block which malloc wrote a header behind, or what is being filled, or else 0. */
static record_ref site_that_came_with(const struct holder *holder, struct stretch stretch)
{
    const uintptr_t frontier = holder->process->frontier;
    const record_ref under_way = block_at(holder, frontier);
    const record_ref before = block_at(holder, stretch.range.start - 1);

    if (before != 0 && stretch_is_stray(stretch) &&
        stretch.site == holder->process->areas[AREA_HEAP])
        return before;
    if (under_way != 0 && page_is_in_state(holder, frontier, under_way, PAGE_UNTOUCHED))
        return under_way;
    return stretch_is_stray(stretch) ? site_just_filled(holder) : 0;
}

record_ref site_being_filled(const struct suspects *suspects)
{
    for (int turn = TURN_BEGUN; turn > TURN_EARLIER; turn--) {
        if (suspects->last_sites[turn] != 0)
            return suspects->last_sites[turn];
    }
    return 0;
}

record_ref site_to_blame(const struct suspects *suspects, struct stretch stretch)
{
    if (stretch.turn == TURN_EARLIER)
        return site_being_filled(suspects);
    /*
     * Blocks that are written side by side overflow together. Naming the last of them keeps the
     * blame from depending on when the look came.
     */
    if (stretch.turn != TURN_COMPLETED && suspects->last_sites[stretch.turn] != 0)
        return suspects->last_sites[stretch.turn];
    return stretch_is_incidental(suspects->holder, stretch)
               ? site_that_came_with(suspects->holder, stretch)
               : 0;
}

/* A stretch that another dwarfs, as an array does a library's few pages, is not to blame. */
void suspects_note(struct suspects *suspects, struct stretch stretch)
{
    enum { DWARFING = 8 };
    const struct holder *holder = suspects->holder;
    size_t *largest = &suspects->largest[stretch.turn];

    if (!stretch_is_stray(stretch) && !stretch_is_incidental(holder, stretch) &&
        stretch.range.size * DWARFING >= *largest)
        suspects->last_sites[stretch.turn] = stretch.site;
    if (stretch.range.size > *largest)
        *largest = stretch.range.size;
}

#include "harness/shared/record/stretches.h"

#include "harness/shared/record/frames.h"

bool page_is_in_state(const struct holder *holder, uintptr_t address, record_ref site,
                      enum page_state state)
{
    struct page *page = page_at(holder, address);
    const struct page *contents = page != NULL ? page_contents(holder->record, page) : NULL;

    return contents != NULL && contents->site == site && contents->state == state;
}

bool page_is_found(const struct holder *holder, struct page *page, record_ref site)
{
    return page != NULL && (page->flags & PAGE_FOUND) != 0 &&
           page_contents(holder->record, page)->site == site;
}

/* One placed page before it may hold only the allocator's header. */
struct stretch stretch_from(const struct holder *holder, uintptr_t start, record_ref site)
{
    const size_t page_size = kernel_page_size();
    struct page_walk walk = page_walk(holder, (struct range){ start, SIZE_MAX / 2 });
    uintptr_t end = start;

    /* The walk would search on through all the chunks that do not exist. */
    while ((end % (CHUNK_PAGES * page_size) != 0 || page_at(holder, end) != NULL) &&
           page_walk_next(&walk) && page_is_found(holder, walk.page, site))
        end += page_size;

    const bool is_continued = page_is_in_state(holder, start - page_size, site, PAGE_PLACED) &&
                              page_is_in_state(holder, start - 2 * page_size, site, PAGE_PLACED);
    const bool is_unfinished = page_is_in_state(holder, end, site, PAGE_UNTOUCHED) &&
                               page_is_in_state(holder, end + page_size, site, PAGE_UNTOUCHED);
    return (struct stretch){ { start, end - start },
                             site,
                             is_continued    ? TURN_CONTINUED
                             : is_unfinished ? TURN_BEGUN
                                             : TURN_COMPLETED,
                             page_is_in_state(holder, end, site, PAGE_PLACED) };
}

bool site_is_block(const struct holder *holder, record_ref ref)
{
    const struct record_site *site = record_at(holder->record, ref);

    return site != NULL && site->stack.depth > 0;
}

bool stretch_is_stray(struct stretch stretch)
{
    return stretch.range.size <= 2 * kernel_page_size();
}

bool stretch_is_incidental(const struct holder *holder, struct stretch stretch)
{
    enum { INCIDENTAL_PAGES = 16 };

    return !site_is_block(holder, stretch.site) &&
           stretch.range.size <= INCIDENTAL_PAGES * kernel_page_size();
}

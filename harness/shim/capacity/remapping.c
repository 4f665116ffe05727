#include "harness/shim/capacity/remapping.h"

#include "harness/shared/record/placing.h"
#include "harness/shim/capacity/transaction.h"
#include "harness/shim/core/system.h"

#include <sys/param.h>

static void unmap(struct range range)
{
    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        page_drop(&own, walk.page);
        *walk.page = (struct page){ 0 };
        walk.chunk->is_all_known = false;
    }
}

/* memkind's free pages are left alone: it discards them by the clock, which does not repeat. */
static void discard(struct range range, enum system_change change)
{
    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        struct page *page = walk.page;

        if (page->state <= PAGE_UNTOUCHED || (page->flags & PAGE_VACANT) != 0)
            continue;
        if (page->state != PAGE_COMMON)
            page_drop(&own, page);
        else if (change == CHANGE_REMOVED)
            page_drop_for_all(&own, page);
        chunk_watch(&own, walk.chunk);
    }
}

/* The kernel takes such pages back before it kills or spills. */
static void offer(struct range range)
{
    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        if (walk.page->state == PAGE_PLACED && walk.page->blocks == 0) {
            page_drop(&own, walk.page);
            walk.page->state = PAGE_IDLE;
        }
    }
}

static void move(struct range from, uintptr_t to)
{
    for (struct page_walk walk = page_walk(&own, from); page_walk_next(&walk);) {
        struct page_walk target =
            page_walk_adding(&own, (struct range){ to + (walk.address - from.start), 1 });

        if (walk.page->state == PAGE_UNKNOWN || !page_walk_next(&target))
            continue;
        *target.page = *walk.page;
        chunk_watch(&own, target.chunk);
        *walk.page = (struct page){ 0 };
        walk.chunk->is_all_known = false;
    }
}

/* What a mapping gains has the policy of the rest. */
static void extend(struct range gain)
{
    struct page *last = page_at(&own, gain.start - 1);

    if (last == NULL || last->state == PAGE_UNKNOWN)
        return;

    const struct page model = { .site = page_contents(own.record, last)->site,
                                .policy = *page_policy(own.record, last),
                                .state = PAGE_UNTOUCHED };
    for (struct page_walk walk = page_walk_adding(&own, gain); page_walk_next(&walk);) {
        *walk.page = model;
        chunk_watch(&own, walk.chunk);
    }
}

static void remap(struct range from, struct range to)
{
    const size_t kept = MIN(from.size, to.size);

    if (to.start != from.start) {
        unmap(to);
        move((struct range){ from.start, kept }, to.start);
        unmap(from);
    } else {
        unmap((struct range){ from.start + kept, MAX(from.size, to.size) - kept });
    }
    if (kept > 0)
        extend((struct range){ to.start + kept, to.size - kept });
}

/* The lock is held across the call, or a look in between would count pages that are going. */
static bool before_change(uintptr_t address, size_t length)
{
    if (!transaction_begin_if_holder())
        return false;

    struct page_walk walk = page_walk(&own, (struct range){ address, length });
    if (own.process->is_followed_whole || page_walk_next(&walk)) {
        transaction_look_before(length / walk.page_size);
        if (!transaction_is_fatal())
            return true;
    }
    transaction_end();
    return false;
}

static void after_change(const struct system_outcome *outcome)
{
    const struct range range = { outcome->address, outcome->length };

    if (outcome->change == CHANGE_UNMAPPED)
        unmap(range);
    else if (outcome->change == CHANGE_REMAPPED)
        remap(range, (struct range){ outcome->new_address, outcome->new_length });
    else if (outcome->change == CHANGE_OFFERED && !holder_is_real(&own))
        offer(range);
    else if (outcome->change == CHANGE_DISCARDED || outcome->change == CHANGE_REMOVED)
        discard(range, outcome->change);
    transaction_end();
}

void remapping_start(void)
{
    static const struct system_follower follower = { before_change, after_change };

    system_follower_set(&follower);
}

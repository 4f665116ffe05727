#include "harness/shim/capacity/remapping.h"

#include "harness/shared/record/mappings.h"
#include "harness/shared/record/placing.h"
#include "harness/shim/capacity/transaction.h"
#include "harness/shim/core/system.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>

/* Any mapping of shared memory may be the one that brings its lost pages back. */
static void watch_all(void)
{
    RECORD_EACH (struct record_process, process, own.record, own.record->holders, next_holder) {
        RECORD_EACH (struct chunk, chunk, own.record, process->chunks, next)
            chunk_watch(&(struct holder){ own.record, process }, chunk);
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
    if (change == CHANGE_REMOVED)
        watch_all();
}

static bool is_offerable(const struct page *page)
{
    return page->state == PAGE_PLACED && page->blocks == 0;
}

/*
 * The kernel keeps such pages on their node, and takes them back rather than kill, unless they were
 * written again. Here they go at once, as MADV_FREE allows, and stay counted. The audit on a
 * full node then finds just those missing that were not written again.
 */
static void offer(struct range range)
{
    struct range row = { 0 };

    for (struct page_walk walk = page_walk(&own, range);;) {
        const bool goes_on = page_walk_next(&walk);

        if (goes_on && !is_offerable(walk.page))
            continue;
        if (row.size > 0 && (!goes_on || walk.address != row.start + row.size)) {
            kernel_call(SYS_madvise, (long)row.start, (long)row.size, MADV_DONTNEED, 0, 0, 0);
            row.size = 0;
        }
        if (!goes_on)
            return;
        row = (struct range){ walk.address - row.size, row.size + walk.page_size };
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
                                .policy = last->policy,
                                .state = PAGE_UNTOUCHED };
    for (struct page_walk walk = page_walk_adding(&own, gain); page_walk_next(&walk);) {
        *walk.page = model;
        chunk_watch(&own, walk.chunk);
    }
    if (last->state == PAGE_COMMON && gain.size > 0)
        mappings_follow_shared(&own, gain);
}

static void remap(struct range from, struct range to)
{
    const size_t kept = MIN(from.size, to.size);

    if (to.start != from.start) {
        pages_forget(&own, to);
        move((struct range){ from.start, kept }, to.start);
        pages_forget(&own, from);
    } else {
        pages_forget(&own, (struct range){ from.start + kept, MAX(from.size, to.size) - kept });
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
        pages_forget(&own, range);
    else if (outcome->change == CHANGE_REMAPPED)
        remap(range, (struct range){ outcome->new_address, outcome->new_length });
    else if (outcome->change == CHANGE_OFFERED && !holder_is_real(&own))
        offer(range);
    else if (outcome->change == CHANGE_DISCARDED || outcome->change == CHANGE_REMOVED)
        discard(range, outcome->change);
    transaction_end();
}

/* The loader unmaps libraries by calls that nobody hears, and their pages may still be counted. */
static void forget_earlier(uintptr_t address, size_t length)
{
    if (length > FOLLOWED_SIZE_MAX || !transaction_begin_if_holder())
        return;
    pages_forget(&own, (struct range){ address, length });
    transaction_end();
}

/* Another process may bind it, or find its pages there, so it cannot wait until we need it. */
static void follow_shared(uintptr_t address, size_t length)
{
    if (!transaction_begin())
        return;
    mappings_follow_shared(&own, (struct range){ address, length });
    if (own.process->chunks != 0)
        transaction_join();
    transaction_end();
}

/* The kernel splits a mapping where its policy changes, and remaps only within one piece. */
static bool may_remap(uintptr_t address, size_t length)
{
    size_t bytes_like_first = 0;
    bool has_policy = false;

    if (!transaction_begin_if_holder())
        return true;

    const struct page *first = page_at(&own, address);
    for (struct page_walk walk = page_walk(&own, (struct range){ address, length });
         !holder_is_real(&own) && page_walk_next(&walk);) {
        has_policy |= walk.page->policy != 0;
        bytes_like_first +=
            first != NULL && walk.page->policy == first->policy ? walk.page_size : 0;
    }
    transaction_end();
    return !has_policy || bytes_like_first >= length;
}

void remapping_start(void)
{
    static const struct system_follower follower = { before_change, after_change, follow_shared,
                                                     may_remap, forget_earlier };

    system_follower_set(&follower);
}

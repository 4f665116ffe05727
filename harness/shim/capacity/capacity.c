#include "harness/shim/capacity/capacity.h"

#include "harness/shared/record/holders.h"
#include "harness/shared/record/mappings.h"
#include "harness/shared/record/placing.h"
#include "harness/shared/record/policy.h"
#include "harness/shared/record/writers.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/capacity/transaction.h"

static uint64_t pages_in(size_t size)
{
    return size >> __builtin_ctzl(kernel_page_size());
}

static unsigned nearest_hbw(void)
{
    return node_nearest(&own.record->shape, thread_own()->home, own.record->shape.hbw) % NODES_MAX;
}

static node_mask nodes_aimed_at(enum aim aim)
{
    const node_mask hbw = own.record->shape.hbw;
    const node_mask named = own.record->policies[thread_own()->policy].nodes;

    if (aim == AIM_BY_THREAD)
        return (named & ~hbw) == 0 ? named : 0;
    return aim == AIM_ALL ? hbw : hbw & node_bit(nearest_hbw());
}

bool capacity_admit(struct block_request *request)
{
    request->promised = 0;
    if (own.process == NULL || holder_is_real(&own) ||
        policy_outcome(own.record, !request->is_preference, request->is_huge) != OUTCOME_NULL ||
        !transaction_begin())
        return true;

    const node_mask nodes = nodes_aimed_at(request->aim);
    transaction_join();
    transaction_look_before(pages_in(request->size));
    if (nodes != 0 && request->size > account_room(own.record, nodes))
        look_at_others(own.record, own.process, IF_WORTH_IT);

    const bool fits = nodes == 0 || request->size <= account_room(own.record, nodes);
    if (!fits) {
        if (request->site != NULL)
            request->site->latest_size = request->size;
        account_add_unserved(own.record, node_from(nodes, 0), request->size);
        account_note_exhaustion(&own, OUTCOME_NULL, node_from(nodes, 0), request->site);
    } else if (nodes != 0) {
        request->promised = request->size;
        account_add_promised(&own, (int64_t)request->promised);
    }
    transaction_end();
    return fits;
}

static bool has_block_name(struct page *page)
{
    const struct record_site *site = record_at(own.record, page_contents(own.record, page)->site);

    return site != NULL && site->stack.depth > 0;
}

/* Memory that can be refused counts from the start, since no NULL can come later. */
static void add_block_to_page(const struct page_walk *walk, const struct block_request *request)
{
    struct page *page = walk->page;
    const bool counts_now =
        page->state == PAGE_IDLE || (page->state == PAGE_UNTOUCHED && request->promised > 0);

    if (request->is_from_memkind
            ? page->blocks++ > 0
            : request->size < walk->page_size && has_block_name(page) && page->state != PAGE_IDLE)
        return;
    if (page->state == PAGE_UNTOUCHED && (page->flags & PAGE_VACANT) == 0 &&
        request->size < walk->page_size)
        transaction_note_pages(1);
    page_label(&own, page, record_ref_of(own.record, request->site));
    page->flags = request->is_huge ? PAGE_HUGE : 0;
    if (counts_now) {
        page->state = PAGE_UNTOUCHED;
        page_place(&own, page, (struct write){ .thread = thread_own(), .address = walk->address });
    }
    if (page->state == PAGE_UNTOUCHED)
        chunk_watch(&own, walk->chunk);
}

static void add_block(struct range block, const struct block_request *request)
{
    const bool adds = own.process->is_followed_whole;

    if (request->site != NULL)
        request->site->latest_size = request->size;
    if (request->aim != AIM_BY_THREAD)
        own.process->latest_site = record_ref_of(own.record, request->site);
    if (own.record->holder_count > 1 && block.size > account_least_room(own.record) &&
        block.size >= kernel_page_size())
        holders_bury(own.record, own.process);
    for (struct page_walk walk = adds ? page_walk_adding(&own, block) : page_walk(&own, block);
         page_walk_next(&walk);) {
        if (walk.page->state == PAGE_UNKNOWN && adds)
            walk.page->state = PAGE_UNTOUCHED;
        if (walk.page->state != PAGE_UNKNOWN)
            add_block_to_page(&walk, request);
    }
    chunks_quieten(&own, block);
    transaction_note_pages(pages_in(block.size));
}

void capacity_obtained(const struct block_request *request, uintptr_t address)
{
    if (!transaction_begin_if_holder())
        return;
    account_add_promised(&own, -(int64_t)request->promised);
    transaction_look_before(pages_in(request->size));

    /* Whether a huge mapping can be written at all shows when the mappings are read. */
    const bool is_followable = request->aim == AIM_BY_THREAD
                                   ? request->size <= FOLLOWED_SIZE_MAX
                                   : mapping_is_followable(own.record, request->size);
    if (address != 0 && !transaction_is_fatal() && is_followable)
        add_block((struct range){ address, request->size }, request);
    transaction_end();
}

/* A page that goes unwritten again and again, in a loop of small blocks, is worth no look. */
static uint64_t pages_at_stake(struct range block)
{
    static const struct page *latest;

    if (block.size >= kernel_page_size())
        return pages_in(block.size);

    const struct page *page = page_at(&own, block.start);
    if (page == NULL || page == latest || page->state != PAGE_UNTOUCHED)
        return 0;
    latest = page;
    return 1;
}

static void vacate(struct page *page)
{
    if (holder_is_real(&own)) {
        page_label(&own, page, area_site(&own, AREA_HEAP));
        return;
    }
    page->flags |= PAGE_VACANT;
    if (page->state == PAGE_PLACED || page->state == PAGE_FORKED) {
        page_drop(&own, page);
        page->state = PAGE_IDLE;
    }
}

void capacity_release(struct range block)
{
    if (!transaction_begin_if_holder())
        return;
    transaction_look_before(pages_at_stake(block));
    for (struct page_walk walk = page_walk(&own, block);
         !transaction_is_fatal() && page_walk_next(&walk);) {
        if (walk.page->blocks > 0 && --walk.page->blocks == 0)
            vacate(walk.page);
    }
    transaction_end();
}

/* As glibc lays out a large block. Its pages are about to go, and the heap never holds them. */
static bool has_own_mapping(struct range block)
{
    enum { LEAST_SIZE = 128 << 10 };

    return block.size >= LEAST_SIZE && block.start % kernel_page_size() == 2 * sizeof(size_t);
}

void capacity_disown(struct range block)
{
    /* A page that the block shares with its neighbours keeps its name. */
    const uintptr_t within_page = kernel_page_size() - 1;
    const uintptr_t first = (block.start + within_page) & ~within_page;
    const uintptr_t end = (block.start + block.size) & ~within_page;

    if (!transaction_begin_if_holder())
        return;
    transaction_look_before(pages_in(block.size));
    if (!has_own_mapping(block) && first < end)
        pages_label(&own, (struct range){ first, end - first }, area_site(&own, AREA_HEAP));
    transaction_end();
}

void capacity_look_before_change(struct range block)
{
    if (!transaction_begin_if_holder())
        return;
    transaction_look_before(pages_in(block.size));
    transaction_end();
}

void capacity_name(struct range range, struct record_site *site)
{
    if (site == NULL || !transaction_begin_if_holder())
        return;
    site->latest_size = range.size;
    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        if (walk.page->state != PAGE_UNKNOWN && !has_block_name(walk.page))
            page_label(&own, walk.page, record_ref_of(own.record, site));
    }
    transaction_end();
}

void capacity_add_fallen_back(int64_t bytes)
{
    if (!transaction_begin())
        return;
    transaction_join();
    if (own.process->fallen_back == 0)
        own.process->fallen_back_from = (uint8_t)nearest_hbw();
    if (bytes >= 0 || own.process->fallen_back >= (uint64_t)-bytes) /* Unless inherited. */
        account_add_fallen_back(&own, bytes);
    transaction_end();
}

void capacity_note_refusal(size_t size)
{
    if (!transaction_begin())
        return;
    own.record->cut_short = true;
    account_add_unserved(own.record, nearest_hbw(), size);
    transaction_end();
}

struct spill_mark capacity_mark(const struct record_site *site)
{
    return (struct spill_mark){ site->spilled_bytes,
                                own.record->exhaustion.outcome != OUTCOME_NONE };
}

void capacity_retract_spill(struct record_site *site, struct spill_mark mark,
                            enum exhaustion_outcome outcome)
{
    struct exhaustion *exhaustion = &own.record->exhaustion;

    if (site->spilled_bytes <= mark.spilled_bytes || !transaction_begin())
        return;
    site->spilled_bytes = mark.spilled_bytes;
    if (!mark.was_exhausted && exhaustion->outcome == OUTCOME_SPILL &&
        record_at(own.record, exhaustion->site) == site)
        exhaustion->outcome = outcome;
    transaction_end();
}

void capacity_poll(void)
{
    if (!transaction_begin_if_due())
        return;
    transaction_look(IF_WORTH_IT);
    transaction_end();
}

bool capacity_aims_at_hbw(uintptr_t address)
{
    struct page unfollowed = { 0 };

    if (!transaction_begin_if_holder())
        return false;

    struct page *page = page_at(&own, address);
    const struct write write = { .thread = thread_own(), .address = address };
    const unsigned node = page_placement(&own, page != NULL ? page : &unfollowed, write).wanted;
    transaction_end();
    return node_is_hbw(own.record, node);
}

void capacity_look_at_all(void)
{
    if (!transaction_begin())
        return;
    look_at_others(own.record, own.process, IF_WORTH_IT);
    look_at(&own, kernel_own_faults(), IF_WORTH_IT);
    transaction_end();
}

void capacity_look_thoroughly(void)
{
    if (!transaction_begin_if_holder())
        return;
    transaction_look(THOROUGHLY);
    transaction_end();
}

void capacity_finish(void)
{
    capacity_look_thoroughly();
    if (!transaction_begin())
        return;
    holder_retire(&own);
    transaction_end();
}

void capacity_before_fork(struct record_process *child)
{
    capacity_look_thoroughly(); /* Shared pages would no longer be seen as ours. */
    if (child == NULL || !transaction_begin())
        return;
    writer_add(&(struct holder){ own.record, child }, thread_own());
    holder_copy_to_child(&own, child);
    own.process->forks_under_way++;
    transaction_end();
}

void capacity_after_fork(const struct record_process *child)
{
    if (child == NULL || !transaction_begin())
        return;
    own.process->forks_under_way--;
    transaction_end();
}

void capacity_after_failed_fork(struct record_process *child)
{
    if (!transaction_begin())
        return;
    holder_retire(&(struct holder){ own.record, child });
    transaction_end();
}

void capacity_in_child(struct record_process *child)
{
    transaction_start_process(own.record, child);
    if (!transaction_begin())
        return;
    threads_in_child();
    if (child->chunks != 0)
        transaction_join();
    transaction_end();
}

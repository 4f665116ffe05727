#include "harness/shim/capacity/capacity.h"

#include "harness/shared/record/account.h"
#include "harness/shim/capacity/ranges.h"
#include "harness/shim/capacity/transaction.h"

static struct holder own;
static bool node_is_real;

static bool has_room_for(size_t size)
{
    return size <= account_room(own.record) / kernel_page_size() * kernel_page_size();
}

static void change(struct transaction *transaction, struct range range, page_action *act,
                   const struct hbw_request *request)
{
    uint64_t untouched = own.process->untouched_pages;

    range_apply(&transaction->scan, range, act, request);
    transaction_note_untouched((int64_t)(own.process->untouched_pages - untouched));
}

static void add_range(struct transaction *transaction, uintptr_t address, page_action *add,
                      const struct hbw_request *request)
{
    transaction_join(transaction);
    if (node_is_real)
        own.record->real_hbw_nodes |= kernel_policy_nodes(address);
    own.process->latest_site = record_ref_of(own.record, request->site);
    own.process->latest_size = request->size;
    change(transaction, (struct range){ address, request->size }, add, request);
}

static void take_away(struct range range, page_action *take)
{
    struct transaction transaction;

    if (!transaction_begin_if_holder(&transaction))
        return;
    transaction_look_before(&transaction, range.size);
    if (transaction.scan.changed) /* The level before the drop belongs in the timeline too. */
        account_sample(own.record, transaction.scan.unserved);
    if (take != NULL && transaction.scan.victim != own.process)
        change(&transaction, range, take, NULL);
    transaction_end(&transaction);
}

void capacity_start(struct record *record, struct record_process *process, bool is_real)
{
    own = (struct holder){ record, process };
    node_is_real = is_real;
    transactions_start(record, process, is_real);
}

bool capacity_admit(struct hbw_request *request)
{
    struct transaction transaction;

    request->promised = 0;
    if (node_is_real || own.process == NULL ||
        outcome_when_full(own.record, request->policy) != OUTCOME_NULL ||
        !transaction_begin(&transaction))
        return true;

    transaction_join(&transaction);
    transaction_look_before(&transaction, request->size);
    if (!has_room_for(request->size))
        page_scan_others(&transaction.scan, IF_WORTH_IT);

    bool fits = has_room_for(request->size);
    if (fits) {
        request->promised = request->size;
        account_add_promised(own.record, own.process, (int64_t)request->promised);
    } else {
        transaction.scan.unserved += request->size;
        account_note_exhaustion(
            own.record, (struct exhaustion){ .outcome = OUTCOME_NULL,
                                             .site = record_ref_of(own.record, request->site),
                                             .process = record_ref_of(own.record, own.process),
                                             .size = request->size });
    }
    transaction_end(&transaction);
    return fits;
}

void capacity_obtained(const struct hbw_request *request, uintptr_t address)
{
    struct transaction transaction;

    if (!transaction_begin(&transaction))
        return;
    account_add_promised(own.record, own.process, -(int64_t)request->promised);
    transaction_look_before(&transaction, request->size);
    if (address != 0 && transaction.scan.victim != own.process)
        add_range(&transaction, address, page_add_block, request);
    transaction_end(&transaction);
}

void capacity_release(struct range block)
{
    take_away(block, page_remove_block);
}

void capacity_look_before_change(struct range block)
{
    take_away(block, NULL);
}

void capacity_bind(struct range range, enum policy policy, struct record_site *site)
{
    struct hbw_request request = { .size = range.size, .policy = policy, .site = site };
    struct transaction transaction;

    if (!transaction_begin(&transaction))
        return;
    transaction_look_before(&transaction, range.size);
    add_range(&transaction, range.start, page_bind, &request);
    transaction_end(&transaction);
}

void capacity_unmap(struct range range)
{
    take_away(range, page_unmap);
}

void capacity_discard(struct range range)
{
    take_away(range, page_discard);
}

void capacity_add_fallen_back(int64_t bytes)
{
    struct transaction transaction;

    if (!transaction_begin(&transaction))
        return;
    transaction_join(&transaction);
    if (bytes >= 0 || own.process->account.elsewhere >= (uint64_t)-bytes) /* Unless inherited. */
        account_add_elsewhere(own.record, own.process, bytes);
    transaction.scan.changed = true;
    transaction_end(&transaction);
}

void capacity_note_refusal(size_t size)
{
    struct transaction transaction;

    if (!transaction_begin(&transaction))
        return;
    own.record->cut_short = true;
    transaction.scan.unserved = size;
    transaction_end(&transaction);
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
    struct transaction transaction;

    if (site->spilled_bytes <= mark.spilled_bytes || !transaction_begin(&transaction))
        return;
    site->spilled_bytes = mark.spilled_bytes;
    if (!mark.was_exhausted && exhaustion->outcome == OUTCOME_SPILL &&
        record_at(own.record, exhaustion->site) == site)
        exhaustion->outcome = outcome;
    transaction_end(&transaction);
}

void capacity_poll(void)
{
    struct transaction transaction;

    if (!transaction_begin_if_due(&transaction))
        return;
    transaction_look(&transaction);
    transaction_end(&transaction);
}

void capacity_inspect(struct range range)
{
    struct transaction transaction;

    if (!transaction_begin_if_holder(&transaction))
        return;
    transaction_look(&transaction); /* Whatever was touched earlier has the first claim. */
    range_look(&transaction.scan, range);
    transaction_end(&transaction);
}

bool capacity_page(uintptr_t address, struct page *page)
{
    struct transaction transaction;

    if (!transaction_begin_if_holder(&transaction))
        return false;

    const struct chunk *chunk = chunk_find(&own, address);
    *page = chunk == NULL ? (struct page){ 0 }
                          : chunk->pages[(address - chunk->start) / kernel_page_size()];
    transaction_end(&transaction);
    return page->blocks > 0;
}

bool capacity_move_in(uintptr_t address)
{
    struct transaction transaction;
    struct page page;

    if (!transaction_begin_if_holder(&transaction))
        return false;
    range_apply(&transaction.scan, (struct range){ address, 1 }, page_move_in, NULL);
    transaction_end(&transaction);
    return capacity_page(address, &page) && page.state == PAGE_IN_HBW;
}

void capacity_look_thoroughly(void)
{
    struct transaction transaction;

    if (!transaction_begin_if_holder(&transaction))
        return;
    page_scan_others(&transaction.scan, THOROUGHLY);
    page_scan_own(&transaction.scan, THOROUGHLY);
    transaction_end(&transaction);
}

void capacity_finish(void)
{
    struct transaction transaction;

    capacity_look_thoroughly();
    if (!transaction_begin(&transaction))
        return;
    holder_retire(&own);
    transaction_end(&transaction);
}

void capacity_before_fork(struct record_process *child)
{
    struct transaction transaction;

    if (child == NULL || !transaction_begin_if_holder(&transaction))
        return;
    page_scan_own(&transaction.scan,
                  THOROUGHLY); /* Shared pages would no longer be seen as ours. */
    holder_copy_to_child(&own, child);
    transaction_end(&transaction);
}

void capacity_in_child(struct record_process *child)
{
    struct transaction transaction;

    capacity_start(own.record, child, node_is_real);
    if (!transaction_begin(&transaction))
        return;
    holder_inherit(&own);
    if (child->chunks != 0)
        transaction_join(&transaction);
    transaction_end(&transaction);
}

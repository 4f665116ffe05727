#include "harness/shim/capacity/capacity.h"

#include "harness/shared/record/account.h"
#include "harness/shim/capacity/ranges.h"
#include "harness/shim/capacity/visit.h"

static struct holder own;
static bool node_is_real;

static bool has_room_for(size_t size)
{
    return size <= account_room(own.record) / kernel_page_size() * kernel_page_size();
}

static void change(struct visit *visit, struct range range, page_action *act,
                   const struct hbw_request *request)
{
    uint64_t untouched = own.process->untouched_pages;

    range_apply(&visit->census, range, act, request);
    visit_note_untouched((int64_t)(own.process->untouched_pages - untouched));
}

static void add_range(struct visit *visit, uintptr_t address, page_action *add,
                      const struct hbw_request *request)
{
    visit_join(visit);
    if (node_is_real)
        own.record->real_hbw_nodes |= kernel_policy_nodes(address);
    own.process->latest_site = record_ref_of(own.record, request->site);
    own.process->latest_size = request->size;
    change(visit, (struct range){ address, request->size }, add, request);
}

static void take_away(struct range range, page_action *take)
{
    struct visit visit;

    if (!visit_begin_if_holder(&visit))
        return;
    visit_look_before(&visit, range.size);
    if (visit.census.changed) /* The level before the drop belongs in the timeline too. */
        account_sample(own.record, visit.census.unserved);
    if (take != NULL && visit.census.victim != own.process)
        change(&visit, range, take, NULL);
    visit_end(&visit);
}

void capacity_start(struct record *record, struct record_process *process, bool is_real)
{
    own = (struct holder){ record, process };
    node_is_real = is_real;
    visits_start(record, process, is_real);
}

bool capacity_admit(struct hbw_request *request)
{
    struct visit visit;

    request->promised = 0;
    if (node_is_real || own.process == NULL ||
        outcome_when_full(own.record, request->policy) != OUTCOME_NULL || !visit_begin(&visit))
        return true;

    visit_join(&visit);
    visit_look_before(&visit, request->size);
    if (!has_room_for(request->size))
        census_of_others(&visit.census, IF_WORTH_IT);

    bool fits = has_room_for(request->size);
    if (fits) {
        request->promised = request->size;
        account_add_promised(own.record, own.process, (int64_t)request->promised);
    } else {
        visit.census.unserved += request->size;
        account_note_exhaustion(
            own.record, (struct exhaustion){ .outcome = OUTCOME_NULL,
                                             .site = record_ref_of(own.record, request->site),
                                             .process = record_ref_of(own.record, own.process),
                                             .size = request->size });
    }
    visit_end(&visit);
    return fits;
}

void capacity_obtained(const struct hbw_request *request, uintptr_t address)
{
    struct visit visit;

    if (!visit_begin(&visit))
        return;
    account_add_promised(own.record, own.process, -(int64_t)request->promised);
    visit_look_before(&visit, request->size);
    if (address != 0 && visit.census.victim != own.process)
        add_range(&visit, address, page_add_block, request);
    visit_end(&visit);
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
    struct visit visit;

    if (!visit_begin(&visit))
        return;
    visit_look_before(&visit, range.size);
    add_range(&visit, range.start, page_bind, &request);
    visit_end(&visit);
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
    struct visit visit;

    if (!visit_begin(&visit))
        return;
    visit_join(&visit);
    if (bytes >= 0 || own.process->account.elsewhere >= (uint64_t)-bytes) /* Unless inherited. */
        account_add_elsewhere(own.record, own.process, bytes);
    visit.census.changed = true;
    visit_end(&visit);
}

void capacity_note_refusal(size_t size)
{
    struct visit visit;

    if (!visit_begin(&visit))
        return;
    own.record->cut_short = true;
    visit.census.unserved = size;
    visit_end(&visit);
}

struct spill_mark capacity_mark(const struct record_site *site)
{
    return (struct spill_mark){ site->spilled_bytes,
                                own.record->exhaustion.outcome != OUTCOME_NONE };
}

void capacity_retract_spill(struct record_site *site, struct spill_mark mark, enum outcome outcome)
{
    struct exhaustion *exhaustion = &own.record->exhaustion;
    struct visit visit;

    if (site->spilled_bytes <= mark.spilled_bytes || !visit_begin(&visit))
        return;
    site->spilled_bytes = mark.spilled_bytes;
    if (!mark.was_exhausted && exhaustion->outcome == OUTCOME_SPILL &&
        record_at(own.record, exhaustion->site) == site)
        exhaustion->outcome = outcome;
    visit_end(&visit);
}

void capacity_glance(void)
{
    struct visit visit;

    if (!visit_begin_if_due(&visit))
        return;
    visit_look(&visit);
    visit_end(&visit);
}

void capacity_inspect(struct range range)
{
    struct visit visit;

    if (!visit_begin_if_holder(&visit))
        return;
    visit_look(&visit); /* Whatever was touched earlier has the first claim. */
    range_look(&visit.census, range);
    visit_end(&visit);
}

bool capacity_page(uintptr_t address, struct page *page)
{
    struct visit visit;

    if (!visit_begin_if_holder(&visit))
        return false;

    const struct chunk *chunk = chunk_find(&own, address);
    *page = chunk == NULL ? (struct page){ 0 }
                          : chunk->pages[(address - chunk->start) / kernel_page_size()];
    visit_end(&visit);
    return page->blocks > 0;
}

bool capacity_move_in(uintptr_t address)
{
    struct visit visit;
    struct page page;

    if (!visit_begin_if_holder(&visit))
        return false;
    range_apply(&visit.census, (struct range){ address, 1 }, page_move_in, NULL);
    visit_end(&visit);
    return capacity_page(address, &page) && page.state == PAGE_IN_HBW;
}

void capacity_look_thoroughly(void)
{
    struct visit visit;

    if (!visit_begin_if_holder(&visit))
        return;
    census_of_others(&visit.census, THOROUGHLY);
    census_of_own(&visit.census, THOROUGHLY);
    visit_end(&visit);
}

void capacity_finish(void)
{
    struct visit visit;

    capacity_look_thoroughly();
    if (!visit_begin(&visit))
        return;
    holder_retire(&own);
    visit_end(&visit);
}

void capacity_before_fork(struct record_process *heir)
{
    struct visit visit;

    if (heir == NULL || !visit_begin_if_holder(&visit))
        return;
    census_of_own(&visit.census, THOROUGHLY); /* Shared pages would no longer be seen as ours. */
    holder_bequeath(&own, heir);
    visit_end(&visit);
}

void capacity_in_child(struct record_process *heir)
{
    struct visit visit;

    capacity_start(own.record, heir, node_is_real);
    if (!visit_begin(&visit))
        return;
    holder_inherit(&own);
    if (heir->chunks != 0)
        visit_join(&visit);
    visit_end(&visit);
}

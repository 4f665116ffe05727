#include "harness/shim/tracer/labels.h"

#include "harness/shim/capacity/capacity.h"
#include "harness/shim/core/call.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/requests.h"
#include "harness/shim/tracer/session.h"

enum { REMEMBERED_PAGES = 64, SIZE_WORTH_A_SEARCH = 1 << 20 };

static PER_THREAD struct block_request request; /* Has a size while it is under way. */

static struct request_type type_of(const struct allocation *block)
{
    struct request_type type = requests_type_of_block(block);

    type.may_fail = false;
    return type;
}

static bool is_small(const struct allocation *block)
{
    return block->size < kernel_page_size();
}

/* A shell makes far too many small blocks for each to be worth an unwinding. */
static bool before_obtain(struct call *call)
{
    struct record_site *site =
        requests_site_of_block(call->outer ? &call->outer->block : &call->block);

    request.size = 0;
    if (session.process == NULL || (is_small(&call->block) && session.process->is_tool))
        return true;
    if (site == NULL) {
        const struct request_type type = type_of(&call->block);

        site = site_of_call(&type, call->block.caller, call);
        if (site != NULL)
            atomic_fetch_add_explicit(&site->bytes, call->block.size, memory_order_relaxed);
    }
    request = (struct block_request){ .size = call->block.size, .site = site };

    /* A mapping is often only a reservation, so it is never refused. */
    if (call->block.source == SOURCE_MMAP || capacity_admit(&request))
        return true;
    request.size = 0;
    return false;
}

/* Only the first small block on a page names it, and the others are spared the lock. */
static bool is_on_named_page(const struct allocation *block)
{
    static PER_THREAD uintptr_t pages[REMEMBERED_PAGES];
    const uintptr_t page = block->address / kernel_page_size();
    const bool is_remembered = pages[page % REMEMBERED_PAGES] == page;

    pages[page % REMEMBERED_PAGES] = page;
    return is_remembered;
}

static void after_obtain(struct call *call)
{
    if (request.size != 0 &&
        (request.promised > 0 || !is_small(&call->block) || !is_on_named_page(&call->block)))
        capacity_obtained(&request, call->block.address);
    request.size = 0;
}

static void before_release(const struct call *call)
{
    const struct range block = { call->old.address, call->old.size };

    if (is_small(&call->old))
        return;
    if (call->block.size != 0)
        capacity_look_before_change(block);
    else
        capacity_disown(block);
}

static void name_block(const struct allocation *block, struct range range)
{
    const struct request_type type = type_of(block);
    struct record_site *site = requests_site_of_block(block);

    capacity_name(range, site != NULL ? site : site_of_caller(&type, block->caller));
}

static bool is_plain(const struct allocation *block)
{
    return (block->flags & (BLOCK_OBSERVED | BLOCK_LABELLED | BLOCK_NESTED)) == BLOCK_OBSERVED &&
           block->source != SOURCE_GPU && !is_small(block);
}

static void name_if_within(const struct allocation *block, void *context)
{
    struct range *range = context;

    if (is_plain(block) && (range == NULL || (block->address < range->start + range->size &&
                                              range->start < block->address + block->size)))
        name_block(block, (struct range){ block->address, block->size });
}

void labels_start(void)
{
    static const struct observer observer = {
        .sources = 1 << SOURCE_MALLOC | 1 << SOURCE_NEW | 1 << SOURCE_MMAP | 1 << SOURCE_NUMA,
        .before_obtain = before_obtain,
        .after_obtain = after_obtain,
        .before_release = before_release,
    };
    static atomic_flag started = ATOMIC_FLAG_INIT;

    if (atomic_flag_test_and_set(&started))
        return;
    observer_add(&observer);
    ledger_each(name_if_within, NULL);
}

bool labels_name_range(struct range range)
{
    struct allocation block;

    if ((ledger_find(SOURCE_MALLOC, range.start, &block) ||
         ledger_find(SOURCE_MMAP, range.start, &block)) &&
        is_plain(&block) && block.size >= range.size) {
        name_block(&block, range);
        return true;
    }
    if (range.size >= SIZE_WORTH_A_SEARCH)
        ledger_each(name_if_within, &range);
    return false;
}

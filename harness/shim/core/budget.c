#include "harness/shim/core/budget.h"

#include "harness/shim/core/call.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/ledger.h"

#include <stdatomic.h>

static atomic_size_t limit;
static atomic_size_t charged;

static size_t charge_for(const struct allocation *block)
{
    const bool counts = block->source == SOURCE_MEMKIND && (block->flags & BLOCK_OBSERVED) &&
                        block->kind < KIND_COUNT && kind_memory(block->kind) == MEMORY_HBW;

    return counts ? block->size : 0;
}

/* A resize needs room for the difference only. Threads that race may overshoot together. */
static bool admit(struct call *call)
{
    const size_t wanted = charge_for(&call->block);
    const size_t others = charged - charge_for(&call->old);

    if (wanted == 0 || limit == SIZE_MAX || (others <= limit && wanted <= limit - others))
        return true;
    fault_note_failure(call->point);
    return false;
}

static void charge(struct call *call)
{
    if (call->block.address != 0)
        charged += charge_for(&call->block);
}

static void refund(const struct call *call)
{
    charged -= charge_for(&call->old);
}

static void charge_held(const struct allocation *block, void *unused)
{
    (void)unused;
    charged += charge_for(block);
}

void budget_limit_hbw(size_t bytes)
{
    static const struct observer observer = {
        .sources = 1U << SOURCE_MEMKIND,
        .before_obtain = admit,
        .after_obtain = charge,
        .after_release = refund,
    };
    static bool counting;

    limit = bytes;
    if (!counting && bytes != SIZE_MAX) {
        counting = true;
        ledger_each(charge_held, NULL);
        observer_add(&observer);
    }
}

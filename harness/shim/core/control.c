/* The table of control.h. */
#include "harness/shared/control.h"

#include "harness/shim/core/budget.h"
#include "harness/shim/core/call.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/kinds.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/libfiu.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/watch.h"

enum { LONGEST_USUAL_HEADER = 256 };

static void enter(void)
{
    shim_thread.entered++;
}

static void leave(void)
{
    shim_thread.entered -= shim_thread.entered > 0;
}

static struct holdings holdings(enum backend backend)
{
    return ledger_holdings((enum source)backend);
}

static bool is_held(const struct allocation *block)
{
    return (block->flags & BLOCK_OBSERVED) && block->source < BACKEND_COUNT;
}

static struct held_block as_held(const struct allocation *block)
{
    return (struct held_block){
        .address = block->address,
        .size = block->size,
        .backend = (enum backend)block->source,
        .kind = block->source == SOURCE_MEMKIND ? kind_name(block->kind) : NULL,
        .thread = block->thread,
        .caller = block->caller,
    };
}

struct block_search {
    uintptr_t address;
    struct held_block *result;
    bool found;
};

static void note_if_holding(const struct allocation *block, void *context)
{
    struct block_search *search = context;

    if (is_held(block) && search->address - block->address < block->size) {
        *search->result = as_held(block);
        search->found = true;
    }
}

static bool find_block(const void *address, struct held_block *result)
{
    struct block_search search = { .address = (uintptr_t)address, .result = result };
    const uintptr_t word = search.address & ~(sizeof(void *) - 1);
    struct allocation block;

    /* Most addresses asked about lie just behind a subject's header. */
    for (size_t back = 0; back <= LONGEST_USUAL_HEADER && !search.found; back += sizeof(void *))
        if (ledger_find(SOURCE_MEMKIND, word - back, &block) ||
            ledger_find(SOURCE_MALLOC, word - back, &block))
            note_if_holding(&block, &search);
    if (!search.found)
        ledger_each(note_if_holding, &search);
    return search.found;
}

static void warm_up(void)
{
    shim_quiet_begin();
    libfiu_prepare();
    kinds_warm_up();
    shim_quiet_end();
}

EXPORTED extern const struct shim_control ompact_private_shim_control;

const struct shim_control ompact_private_shim_control = {
    .enter = enter,
    .leave = leave,
    .arm = fault_arm,
    .disarm_all = fault_disarm_all,
    .calls = fault_calls,
    .failures = fault_failures,
    .holdings = holdings,
    .find_block = find_block,
    .misuses = misuse_count,
    .limit_hbw = budget_limit_hbw,
    .watch = watch_range,
    .unwatch_all = watch_end_all,
    .warm_up = warm_up,
};

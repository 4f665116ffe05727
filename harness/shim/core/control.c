/* The table of control.h, and what only it offers: finding a block, the HBW limit and watching. */
#include "harness/shared/control.h"

#include "harness/shim/core/call.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/kind_heap.h"
#include "harness/shim/core/kinds.h"
#include "harness/shim/core/ledger.h"
#include "harness/shim/core/libfiu.h"
#include "harness/shim/core/refusals.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/core/system.h"

#include <stdatomic.h>

enum { LONGEST_USUAL_HEADER = 256 };

static void enter(void)
{
    shim_thread.entered++;
}

static void leave(void)
{
    shim_thread.entered -= shim_thread.entered > 0;
}

static bool has_entered(void)
{
    return shim_thread.entered > 0;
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
    static PER_THREAD uintptr_t latest_mapping;
    struct allocation block;

    /* Most addresses asked about lie just behind a subject's header. */
    for (size_t back = 0; back <= LONGEST_USUAL_HEADER && !search.found; back += sizeof(void *))
        if (ledger_find(SOURCE_MEMKIND, word - back, &block) ||
            ledger_find(SOURCE_MALLOC, word - back, &block))
            note_if_holding(&block, &search);
    /* A subject that cuts its blocks from a mapping is asked about the same one again and again. */
    if (!search.found && ledger_find(SOURCE_MMAP, latest_mapping, &block))
        note_if_holding(&block, &search);
    if (!search.found)
        ledger_each(note_if_holding, &search);
    if (search.found && result->backend == BACKEND_MMAP)
        latest_mapping = result->address;
    return search.found;
}

static atomic_size_t limit;
static atomic_size_t charged;

static size_t charge_for(const struct allocation *block)
{
    const bool counts = block->source == SOURCE_MEMKIND && (block->flags & BLOCK_OBSERVED) &&
                        kind_memory(block->kind) == MEMORY_HBW;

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

/* Not while other threads allocate. */
static void limit_hbw(size_t bytes)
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

struct watched {
    uintptr_t start;
    uintptr_t end;
    atomic_bool lost;
};

static struct watched ranges[WATCHED_RANGES_MAX];
static atomic_size_t range_count;

static void note_lost_pages(enum system_event event, uintptr_t address, size_t length)
{
    for (size_t i = 0; event != SYSTEM_MAPPED && i < range_count; i++)
        if (address < ranges[i].end && address + length > ranges[i].start)
            ranges[i].lost = true;
}

static bool watch(const void *address, size_t size)
{
    static bool listening;

    if (!listening) {
        listening = true;
        system_observer_add(note_lost_pages);
        system_hear_inside_libc();
    }
    if (range_count == WATCHED_RANGES_MAX)
        return false;
    ranges[range_count].start = (uintptr_t)address;
    ranges[range_count].end = (uintptr_t)address + size;
    ranges[range_count].lost = false;
    range_count++;
    return true;
}

static size_t unwatch_all(void)
{
    size_t lost = 0;

    for (size_t i = atomic_exchange(&range_count, 0); i > 0; i--)
        lost += ranges[i - 1].lost;
    return lost;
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
    .has_entered = has_entered,
    .arm = fault_arm,
    .disarm_all = fault_disarm_all,
    .calls = fault_calls,
    .failures = fault_failures,
    .holdings = holdings,
    .find_block = find_block,
    .misuses = misuse_count,
    .limit_hbw = limit_hbw,
    .watch = watch,
    .unwatch_all = unwatch_all,
    .report_refusals_in = refusals_report_in,
    .warm_up = warm_up,
    .prepare_leak_check = kind_prepare_leak_check,
};

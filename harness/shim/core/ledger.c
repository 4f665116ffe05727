#include "harness/shim/core/ledger.h"

#include "harness/shim/core/ledger_table.h"
#include "harness/shim/core/shim.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum {
    HEAP_TABLES = 32,
    MAPPING_TABLE = HEAP_TABLES, /* Apart, since munmap has to search it by range. */
    TABLE_COUNT,
    ARENA_LOG2 = 26, /* glibc gives threads arenas of this size, so they seldom share a lock. */
    SPINS_PER_YIELD = 64,
    VISIT_BATCH = 32,
};

static struct ledger_table tables[TABLE_COUNT];
static atomic_bool has_lost_entries;
static atomic_bool has_older_blocks;

/* From before a fork until after it, in the thread that forks: the parent's id. */
static PER_THREAD pid_t forking_from;

/*
 * Holding the locks across a fork would deadlock with a library whose own handler waits for a
 * thread that is allocating. So the child repairs the tables that it finds locked.
 */
static void repair_after_fork(void)
{
    for (struct ledger_table *table = tables; table < tables + TABLE_COUNT; table++) {
        if (table->locked) {
            ledger_table_repair(table);
            table->locked = false;
        }
    }
    forking_from = 0;
}

static void note_fork(void)
{
    forking_from = getpid();
}

static void forget_fork(void)
{
    forking_from = 0;
}

SHIM_STARTER(follow_forks, START_CORE)
{
    pthread_atfork(note_fork, forget_fork, repair_after_fork);
}

static __attribute__((noinline)) void lock_among_threads(struct ledger_table *table)
{
    unsigned spins = 0;

    while (atomic_exchange_explicit(&table->locked, true, memory_order_acquire)) {
        while (atomic_load_explicit(&table->locked, memory_order_relaxed)) {
            if (++spins % SPINS_PER_YIELD != 0)
                continue;
            if (forking_from != 0 && forking_from != getpid())
                repair_after_fork(); /* An earlier handler in the child is allocating. */
            else
                sched_yield();
        }
    }
}

static inline struct ledger_table *lock(struct ledger_table *table)
{
    if (!SURELY_SINGLE_THREADED || atomic_load_explicit(&table->locked, memory_order_relaxed))
        lock_among_threads(table);
    return table;
}

static void unlock(struct ledger_table *table)
{
    atomic_store_explicit(&table->locked, false, memory_order_release);
}

static inline struct ledger_table *lock_table_of(enum source source, uintptr_t address)
{
    if (source == SOURCE_MMAP || source == SOURCE_NUMA)
        return lock(&tables[MAPPING_TABLE]);
    return lock(&tables[(uint32_t)(address >> ARENA_LOG2) % HEAP_TABLES]);
}

void ledger_add(const struct allocation *block)
{
    struct ledger_table *table = lock_table_of(block->source, block->address);

    if (!ledger_table_add(table, block))
        has_lost_entries = true;
    unlock(table);
}

bool ledger_find(enum source source, uintptr_t address, struct allocation *block)
{
    struct ledger_table *table = lock_table_of(source, address);
    const bool found = ledger_table_find(table, source, address, block);

    unlock(table);
    return found;
}

bool ledger_take(enum source source, uintptr_t address, struct allocation *block)
{
    struct ledger_table *table = lock_table_of(source, address);
    const bool found = ledger_table_take(table, source, address, block);

    unlock(table);
    return found;
}

bool ledger_recall(enum source source, uintptr_t address, struct allocation *block)
{
    struct ledger_table *table = lock_table_of(source, address);
    const bool found = ledger_table_recall(table, source, address, block);

    unlock(table);
    return found;
}

static void visit_table(struct ledger_table *table, block_visitor *visit, void *context)
{
    struct allocation batch[VISIT_BATCH];
    uint32_t cursor = 0;
    size_t count;

    do {
        count = ledger_table_copy(lock(table), &cursor, batch, VISIT_BATCH);
        unlock(table);
        for (size_t i = 0; i < count; i++)
            visit(&batch[i], context);
    } while (count == VISIT_BATCH);
}

void ledger_each(block_visitor *visit, void *context)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        visit_table(&tables[i], visit, context);
}

void ledger_each_mapping(block_visitor *visit, void *context)
{
    visit_table(&tables[MAPPING_TABLE], visit, context);
}

struct holdings ledger_holdings(enum source source)
{
    struct holdings sum = { 0 };

    for (struct ledger_table *table = tables; table < tables + TABLE_COUNT; table++) {
        if (table->entries == 0)
            continue;
        lock(table);
        sum.blocks += table->observed[source].blocks;
        sum.bytes += table->observed[source].bytes;
        unlock(table);
    }
    return sum;
}

bool ledger_has_lost_entries(void)
{
    return has_lost_entries;
}

bool ledger_is_complete(void)
{
    return !has_lost_entries && !has_older_blocks;
}

void ledger_note_older_blocks(void)
{
    has_older_blocks = true;
}

#include "harness/shim/core/ledger.h"

#include "harness/shim/core/shard.h"
#include "harness/shim/core/shim.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum {
    HEAP_SHARDS = 32,
    MAPPING_SHARD = HEAP_SHARDS, /* Apart, since munmap has to search it by range. */
    SHARD_COUNT,
    ARENA_LOG2 = 26, /* glibc gives threads arenas of this size, so they seldom share a lock. */
    SPINS_PER_YIELD = 64,
    VISIT_BATCH = 32,
};

static struct shard shards[SHARD_COUNT];
static atomic_bool lost_a_record;
static atomic_bool has_older_blocks;

/* From before a fork until after it, in the thread that forks: the parent's id. */
static PER_THREAD pid_t forking_from;

/*
 * Holding the locks across a fork would deadlock with a library whose own handler waits for a
 * thread that is allocating. So the child repairs the shards that it finds locked.
 */
static void repair_after_fork(void)
{
    for (struct shard *shard = shards; shard < shards + SHARD_COUNT; shard++) {
        if (shard->locked) {
            shard_repair(shard);
            shard->locked = false;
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

static __attribute__((noinline)) void lock_among_threads(struct shard *shard)
{
    unsigned spins = 0;

    while (atomic_exchange_explicit(&shard->locked, true, memory_order_acquire)) {
        while (atomic_load_explicit(&shard->locked, memory_order_relaxed)) {
            if (++spins % SPINS_PER_YIELD != 0)
                continue;
            if (forking_from != 0 && forking_from != getpid())
                repair_after_fork(); /* An earlier handler in the child is allocating. */
            else
                sched_yield();
        }
    }
}

static inline struct shard *lock(struct shard *shard)
{
    if (!SURELY_SINGLE_THREADED || atomic_load_explicit(&shard->locked, memory_order_relaxed))
        lock_among_threads(shard);
    return shard;
}

static void unlock(struct shard *shard)
{
    atomic_store_explicit(&shard->locked, false, memory_order_release);
}

static inline struct shard *lock_shard_of(enum source source, uintptr_t address)
{
    if (source == SOURCE_MMAP || source == SOURCE_NUMA)
        return lock(&shards[MAPPING_SHARD]);
    return lock(&shards[(uint32_t)(address >> ARENA_LOG2) % HEAP_SHARDS]);
}

void ledger_add(const struct block *block)
{
    struct shard *shard = lock_shard_of(block->source, block->address);

    if (!shard_add(shard, block))
        lost_a_record = true;
    unlock(shard);
}

bool ledger_find(enum source source, uintptr_t address, struct block *block)
{
    struct shard *shard = lock_shard_of(source, address);
    const bool found = shard_find(shard, source, address, block);

    unlock(shard);
    return found;
}

bool ledger_take(enum source source, uintptr_t address, const void *releaser, struct block *block)
{
    struct shard *shard = lock_shard_of(source, address);
    const bool found = shard_take(shard, source, address, releaser, block);

    unlock(shard);
    return found;
}

bool ledger_recall(enum source source, uintptr_t address, struct block *block,
                   const void **releaser)
{
    struct shard *shard = lock_shard_of(source, address);
    const bool found = shard_recall(shard, source, address, block, releaser);

    unlock(shard);
    return found;
}

static void visit_shard(struct shard *shard, block_visitor *visit, void *context)
{
    struct block batch[VISIT_BATCH];
    uint32_t cursor = 0;
    size_t count;

    do {
        count = shard_copy(lock(shard), &cursor, batch, VISIT_BATCH);
        unlock(shard);
        for (size_t i = 0; i < count; i++)
            visit(&batch[i], context);
    } while (count == VISIT_BATCH);
}

void ledger_each(block_visitor *visit, void *context)
{
    for (size_t i = 0; i < SHARD_COUNT; i++)
        visit_shard(&shards[i], visit, context);
}

void ledger_each_mapping(block_visitor *visit, void *context)
{
    visit_shard(&shards[MAPPING_SHARD], visit, context);
}

struct holdings ledger_holdings(enum source source)
{
    struct holdings sum = { 0 };

    for (struct shard *shard = shards; shard < shards + SHARD_COUNT; shard++) {
        lock(shard);
        sum.blocks += shard->observed[source].blocks;
        sum.bytes += shard->observed[source].bytes;
        unlock(shard);
    }
    return sum;
}

bool ledger_has_lost_records(void)
{
    return lost_a_record;
}

bool ledger_is_complete(void)
{
    return !lost_a_record && !has_older_blocks;
}

void ledger_note_older_blocks(void)
{
    has_older_blocks = true;
}

/*
 * One part of the ledger: a chained hash table of blocks, with a lock.
 *
 * An entry takes 48 bytes and its share of the buckets 4 to 8. Neighbouring addresses get
 * neighbouring buckets, so a heap of any size is recorded with the locality that it is used with.
 * A released block's entry stays where it is: heaps soon hand the address out again, and until
 * then it tells of a double free.
 */
#ifndef HARNESS_SHIM_CORE_LEDGER_TABLE_H
#define HARNESS_SHIM_CORE_LEDGER_TABLE_H

#include "harness/shared/block.h"
#include "harness/shim/core/atomic.h"

enum { LEDGER_TABLE_CHUNKS = 23, LEDGER_TABLE_RECENT = 32 };

/* Zeros are an empty table. Entries are numbered from 1, and never move. */
struct ledger_table {
    _Alignas(CACHE_LINE) atomic_bool locked;
    _Atomic uint32_t entries; /* Live or released. It may be read without the lock. */
    uint32_t live;
    uint32_t last_recycled;
    uint32_t bucket_count;

    /* Both grow by chunks that double, so the ledger never gives memory back. */
    uint32_t *buckets[LEDGER_TABLE_CHUNKS];
    struct ledger_entry *chunks[LEDGER_TABLE_CHUNKS];
    struct holdings observed[SOURCE_COUNT];

    /* A short cut to the entries that were added last. Any may have been recycled since. */
    struct ledger_entry *recent[LEDGER_TABLE_RECENT];
};

/* The caller holds the lock for all of these. */

/* False if there was no memory for the entry. */
bool ledger_table_add(struct ledger_table *table, const struct allocation *block);
bool ledger_table_find(const struct ledger_table *table, enum source source, uintptr_t address,
                       struct allocation *block);
bool ledger_table_take(struct ledger_table *table, enum source source, uintptr_t address,
                       struct allocation *block);
bool ledger_table_recall(const struct ledger_table *table, enum source source, uintptr_t address,
                         struct allocation *block);

/* Copies up to `room` live blocks that come after *cursor, which starts at 0. Returns how many. */
size_t ledger_table_copy(const struct ledger_table *table, uint32_t *cursor,
                         struct allocation *blocks, size_t room);

/* Makes a table whole again whose holder vanished in a fork, at whatever step it was. */
void ledger_table_repair(struct ledger_table *table);

#endif

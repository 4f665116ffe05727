/*
 * One part of the ledger: a chained hash table of blocks, with a lock.
 *
 * A record takes 48 bytes and its share of the buckets 4 to 8. Neighbouring addresses get
 * neighbouring buckets, so a heap of any size is recorded with the locality that it is used with.
 * A released block's record stays where it is: heaps soon hand the address out again, and until
 * then it tells of a double free.
 */
#ifndef HARNESS_SHIM_CORE_SHARD_H
#define HARNESS_SHIM_CORE_SHARD_H

#include "harness/shared/block.h"
#include "harness/shim/core/atomic.h"

enum { SHARD_CHUNKS = 23 };

/* Zeros are an empty shard. Records are numbered from 1, and never move. */
struct shard {
    _Alignas(CACHE_LINE) atomic_bool locked;
    uint32_t records; /* Live or released. */
    uint32_t live;
    uint32_t last_recycled;
    uint32_t bucket_count;

    /* Both grow by chunks that double, so the ledger never gives memory back. */
    uint32_t *buckets[SHARD_CHUNKS];
    struct record *chunks[SHARD_CHUNKS];
    struct holdings observed[SOURCE_COUNT];
};

/* The caller holds the lock for all of these. */

/* False if there was no memory for the record. */
bool shard_add(struct shard *shard, const struct block *block);
bool shard_find(const struct shard *shard, enum source source, uintptr_t address,
                struct block *block);
bool shard_take(struct shard *shard, enum source source, uintptr_t address, const void *releaser,
                struct block *block);
bool shard_recall(const struct shard *shard, enum source source, uintptr_t address,
                  struct block *block, const void **releaser);

/* Copies up to `room` live blocks that come after *cursor, which starts at 0. Returns how many. */
size_t shard_copy(const struct shard *shard, uint32_t *cursor, struct block *blocks, size_t room);

/* Makes a shard whole again whose holder vanished in a fork, at whatever step it was. */
void shard_repair(struct shard *shard);

#endif

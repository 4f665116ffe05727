#include "harness/shim/core/shard.h"

#include "harness/shim/core/system.h"

#include <string.h>

enum {
    FIRST_CHUNK_LOG2 = 8,
    FIRST_BUCKETS_LOG2 = 10,

    /* Released records are recycled once there are more than so many, and than one in so many. */
    RELEASED_KEPT = 1024,
    RELEASED_SHARE = 16,
};

struct record {
    uintptr_t inverted_address; /* A leak checker would take the plain one for a reference. */
    size_t size;
    const void *caller;
    union {
        uint64_t serial;      /* While live. */
        const void *releaser; /* Afterwards. */
    };
    uint32_t thread;
    uint32_t tag;
    uint32_t next; /* In its bucket. */
    uint8_t source;
    uint8_t kind;
    uint8_t flags;
    uint8_t front_log2;
};

enum { RECORD_LIVE = 0x80 }; /* Beside the block's flags. */

static unsigned chunk_of(uint32_t number, size_t *place)
{
    const uint32_t shifted = number - 1 + (1U << FIRST_CHUNK_LOG2);
    const unsigned top_bit = 31 - (unsigned)__builtin_clz(shifted);

    *place = shifted ^ (1U << top_bit);
    return top_bit - FIRST_CHUNK_LOG2;
}

static struct record *record_at(const struct shard *shard, uint32_t number)
{
    size_t place;
    const unsigned chunk = chunk_of(number, &place);

    return &shard->chunks[chunk][place];
}

static void unpack(const struct record *record, struct block *block)
{
    block->address = ~record->inverted_address;
    block->size = record->size;
    block->caller = record->caller;
    block->serial = record->serial;
    block->thread = record->thread;
    block->tag = record->tag;
    block->source = record->source;
    block->kind = record->kind;
    block->flags = record->flags & (uint8_t)~RECORD_LIVE;
    block->front_log2 = record->front_log2;
}

static void pack(const struct block *block, struct record *record)
{
    record->size = block->size;
    record->caller = block->caller;
    record->serial = block->serial;
    record->thread = block->thread;
    record->tag = block->tag;
    record->source = block->source;
    record->kind = block->kind;
    record->front_log2 = block->front_log2;
    atomic_thread_fence(memory_order_release); /* shard_repair trusts a record that is live. */
    record->flags = block->flags | RECORD_LIVE;
}

/* The first two chunks of buckets are equally long, so that their total stays a power of two. */
static unsigned bucket_chunk_of(uint32_t index, uint32_t *first)
{
    const uint32_t small = (1U << FIRST_BUCKETS_LOG2) - 1;
    const unsigned top_bit = 31 - (unsigned)__builtin_clz(index | small);

    *first = (1U << top_bit) & ~small;
    return top_bit + 1 - FIRST_BUCKETS_LOG2;
}

static inline uint32_t *bucket_of(const struct shard *shard, uintptr_t address)
{
    /* The page number spreads page-aligned blocks; the scattering, those that are far apart. */
    const uint64_t scatter = ((address >> 16) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    const uint32_t index =
        (uint32_t)((address >> 4) + (address >> 12) + scatter) & (shard->bucket_count - 1);
    uint32_t first;
    const unsigned chunk = bucket_chunk_of(index, &first);

    return &shard->buckets[chunk][index - first];
}

/* Sources that are released by the same routine share their addresses. */
static enum source family_of(enum source source)
{
    return source == SOURCE_NEW ? SOURCE_MALLOC : source == SOURCE_NUMA ? SOURCE_MMAP : source;
}

/* Live or released; or NULL. */
static inline struct record *record_of(const struct shard *shard, enum source source,
                                       uintptr_t address)
{
    for (uint32_t number = shard->bucket_count ? *bucket_of(shard, address) : 0; number != 0;) {
        struct record *record = record_at(shard, number);

        if (record->inverted_address == ~address && family_of(record->source) == family_of(source))
            return record;
        number = record->next;
    }
    return NULL;
}

static bool is_live(const struct record *record)
{
    return record != NULL && (record->flags & RECORD_LIVE) != 0;
}

static void chain(struct shard *shard, uint32_t number, struct record *record)
{
    uint32_t *bucket = bucket_of(shard, ~record->inverted_address);

    record->next = *bucket;
    *bucket = number;
}

static void unchain(struct shard *shard, uint32_t number, const struct record *record)
{
    uint32_t *link = bucket_of(shard, ~record->inverted_address);

    while (*link != number)
        link = &record_at(shard, *link)->next;
    *link = record->next;
}

static inline void count_in(struct shard *shard, const struct block *block)
{
    shard->live++;
    if (block->flags & BLOCK_OBSERVED) {
        shard->observed[block->source].blocks++;
        shard->observed[block->source].bytes += block->size;
    }
}

static inline void release(struct shard *shard, struct record *record, const void *releaser)
{
    const uint8_t flags = record->flags;

    shard->live--;
    if (flags & BLOCK_OBSERVED) {
        shard->observed[record->source].blocks--;
        shard->observed[record->source].bytes -= record->size;
    }
    record->flags = flags & (uint8_t)~RECORD_LIVE;
    record->releaser = releaser;
}

static void rechain_all(struct shard *shard)
{
    for (uint32_t end = 1U << FIRST_BUCKETS_LOG2; end != 0 && end <= shard->bucket_count;
         end *= 2) {
        uint32_t first;
        const unsigned chunk = bucket_chunk_of(end - 1, &first);

        memset(shard->buckets[chunk], 0, (end - first) * sizeof(uint32_t));
    }
    for (uint32_t number = 1; number <= shard->records; number++)
        chain(shard, number, record_at(shard, number));
}

/* Without memory for more buckets, the chains just get longer. */
static void grow_buckets(struct shard *shard)
{
    const uint32_t more = shard->bucket_count ? shard->bucket_count : 1U << FIRST_BUCKETS_LOG2;
    uint32_t first;
    const unsigned chunk = bucket_chunk_of(shard->bucket_count, &first);

    if (chunk + 1 == SHARD_CHUNKS ||
        (shard->buckets[chunk] = system_take_pages(more * sizeof(uint32_t))) == NULL)
        return;
    atomic_thread_fence(memory_order_release); /* shard_repair trusts the count. */
    shard->bucket_count += more;
    rechain_all(shard);
}

static uint32_t recycle_record(struct shard *shard)
{
    do
        shard->last_recycled = shard->last_recycled < shard->records ? shard->last_recycled + 1 : 1;
    while (is_live(record_at(shard, shard->last_recycled)));

    unchain(shard, shard->last_recycled, record_at(shard, shard->last_recycled));
    return shard->last_recycled;
}

/* 0 if there is no memory for it. */
static uint32_t append_record(struct shard *shard)
{
    size_t place;
    const unsigned chunk = chunk_of(shard->records + 1, &place);

    if (shard->records >= shard->bucket_count)
        grow_buckets(shard);
    if (chunk >= SHARD_CHUNKS || shard->bucket_count == 0)
        return 0;
    if (shard->chunks[chunk] == NULL)
        shard->chunks[chunk] =
            system_take_pages(sizeof(struct record) << (chunk + FIRST_CHUNK_LOG2));
    atomic_thread_fence(memory_order_release);
    return shard->chunks[chunk] ? ++shard->records : 0;
}

static __attribute__((noinline)) struct record *make_record(struct shard *shard, uintptr_t address)
{
    const uint32_t released = shard->records - shard->live;
    const bool recycles = released > RELEASED_KEPT && released > shard->records / RELEASED_SHARE;
    const uint32_t number = recycles ? recycle_record(shard) : append_record(shard);

    if (number == 0)
        return NULL;

    struct record *record = record_at(shard, number);
    record->inverted_address = ~address;
    chain(shard, number, record);
    return record;
}

bool shard_add(struct shard *shard, const struct block *block)
{
    struct record *record = record_of(shard, block->source, block->address);

    if (is_live(record))
        release(shard, record, NULL);
    else if (record == NULL && (record = make_record(shard, block->address)) == NULL)
        return false;
    pack(block, record);
    count_in(shard, block);
    return true;
}

bool shard_find(const struct shard *shard, enum source source, uintptr_t address,
                struct block *block)
{
    const struct record *record = record_of(shard, source, address);

    if (is_live(record))
        unpack(record, block);
    return is_live(record);
}

bool shard_take(struct shard *shard, enum source source, uintptr_t address, const void *releaser,
                struct block *block)
{
    struct record *record = record_of(shard, source, address);

    if (!is_live(record))
        return false;
    unpack(record, block);
    release(shard, record, releaser);
    return true;
}

bool shard_recall(const struct shard *shard, enum source source, uintptr_t address,
                  struct block *block, const void **releaser)
{
    const struct record *record = record_of(shard, source, address);

    if (record == NULL || is_live(record))
        return false;
    unpack(record, block);
    block->serial = 0;
    *releaser = record->releaser;
    return true;
}

size_t shard_copy(const struct shard *shard, uint32_t *cursor, struct block *blocks, size_t room)
{
    size_t count = 0;

    while (count < room && *cursor < shard->records) {
        const struct record *record = record_at(shard, ++*cursor);

        if (is_live(record))
            unpack(record, &blocks[count++]);
    }
    return count;
}

void shard_repair(struct shard *shard)
{
    struct block block;

    rechain_all(shard);
    memset(shard->observed, 0, sizeof(shard->observed));
    shard->live = 0;
    for (uint32_t cursor = 0; shard_copy(shard, &cursor, &block, 1) > 0;)
        count_in(shard, &block);
}

#include "harness/shim/core/shard.h"

#include "harness/shim/core/system.h"

#include <string.h>

enum {
    FIRST_CHUNK_LOG2 = 8,
    FIRST_BUCKETS_LOG2 = 10,
    REMEMBERED_RELEASES = 256, /* So many records wait before reuse, to name double frees. */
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
    uint32_t next; /* In its bucket, or in the queue of released records. */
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
    record->inverted_address = ~block->address;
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

/* The link that leads to the record, or NULL. */
static inline uint32_t *link_to(const struct shard *shard, enum source source, uintptr_t address)
{
    if (shard->bucket_count == 0)
        return NULL;

    for (uint32_t *link = bucket_of(shard, address); *link != 0;) {
        struct record *record = record_at(shard, *link);

        if (record->inverted_address == ~address && family_of(record->source) == family_of(source))
            return link;
        link = &record->next;
    }
    return NULL;
}

static void chain(struct shard *shard, uint32_t number, struct record *record)
{
    uint32_t *bucket = bucket_of(shard, ~record->inverted_address);

    record->next = *bucket;
    *bucket = number;
}

static void count_in(struct shard *shard, const struct record *record)
{
    shard->live++;
    if (record->flags & BLOCK_OBSERVED) {
        shard->observed[record->source].blocks++;
        shard->observed[record->source].bytes += record->size;
    }
}

static void count_out(struct shard *shard, const struct record *record)
{
    shard->live--;
    if (record->flags & BLOCK_OBSERVED) {
        shard->observed[record->source].blocks--;
        shard->observed[record->source].bytes -= record->size;
    }
}

static void queue_released(struct shard *shard, uint32_t number, struct record *record)
{
    record->next = 0;
    if (shard->oldest_released == 0)
        shard->oldest_released = number;
    else
        record_at(shard, shard->newest_released)->next = number;
    shard->newest_released = number;
}

static inline void release(struct shard *shard, uint32_t *link, const void *releaser)
{
    const uint32_t number = *link;
    struct record *record = record_at(shard, number);

    *link = record->next;
    count_out(shard, record);
    record->flags &= (uint8_t)~RECORD_LIVE;
    record->releaser = releaser;
    queue_released(shard, number, record);
}

static void empty_buckets(struct shard *shard)
{
    for (uint32_t end = 1U << FIRST_BUCKETS_LOG2; end != 0 && end <= shard->bucket_count;
         end *= 2) {
        uint32_t first;
        const unsigned chunk = bucket_chunk_of(end - 1, &first);

        memset(shard->buckets[chunk], 0, (end - first) * sizeof(uint32_t));
    }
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
    empty_buckets(shard);
    atomic_thread_fence(memory_order_release); /* shard_repair trusts the count. */
    shard->bucket_count += more;

    for (uint32_t number = 1; number <= shard->records; number++) {
        struct record *record = record_at(shard, number);

        if (record->flags & RECORD_LIVE)
            chain(shard, number, record);
    }
}

/* The number of a record to fill, or 0. */
static uint32_t claim_record(struct shard *shard)
{
    if (shard->records - shard->live > REMEMBERED_RELEASES) {
        const uint32_t number = shard->oldest_released;

        shard->oldest_released = record_at(shard, number)->next;
        return number;
    }

    size_t place;
    const unsigned chunk = chunk_of(shard->records + 1, &place);
    if (chunk >= SHARD_CHUNKS)
        return 0;
    if (shard->chunks[chunk] == NULL)
        shard->chunks[chunk] =
            system_take_pages(sizeof(struct record) << (chunk + FIRST_CHUNK_LOG2));
    atomic_thread_fence(memory_order_release);
    return shard->chunks[chunk] ? ++shard->records : 0;
}

bool shard_add(struct shard *shard, const struct block *block)
{
    if (shard->live >= shard->bucket_count)
        grow_buckets(shard);

    uint32_t *stale = link_to(shard, block->source, block->address);
    if (stale != NULL)
        release(shard, stale, NULL);

    const uint32_t number = shard->bucket_count ? claim_record(shard) : 0;
    if (number == 0)
        return false;

    struct record *record = record_at(shard, number);
    pack(block, record);
    chain(shard, number, record);
    count_in(shard, record);
    return true;
}

bool shard_find(const struct shard *shard, enum source source, uintptr_t address,
                struct block *block)
{
    const uint32_t *link = link_to(shard, source, address);

    if (link != NULL)
        unpack(record_at(shard, *link), block);
    return link != NULL;
}

bool shard_take(struct shard *shard, enum source source, uintptr_t address, const void *releaser,
                struct block *block)
{
    uint32_t *link = link_to(shard, source, address);

    if (link == NULL)
        return false;
    unpack(record_at(shard, *link), block);
    release(shard, link, releaser);
    return true;
}

bool shard_recall(const struct shard *shard, uintptr_t address, struct block *block,
                  const void **releaser)
{
    const struct record *latest = NULL;

    for (uint32_t number = shard->oldest_released; number != 0;) {
        const struct record *record = record_at(shard, number);

        if (record->inverted_address == ~address)
            latest = record;
        number = record->next;
    }
    if (latest == NULL)
        return false;
    unpack(latest, block);
    block->serial = 0;
    *releaser = latest->releaser;
    return true;
}

size_t shard_copy(const struct shard *shard, uint32_t *cursor, struct block *blocks, size_t room)
{
    size_t count = 0;

    while (count < room && *cursor < shard->records) {
        const struct record *record = record_at(shard, ++*cursor);

        if (record->flags & RECORD_LIVE)
            unpack(record, &blocks[count++]);
    }
    return count;
}

void shard_repair(struct shard *shard)
{
    empty_buckets(shard);
    memset(shard->observed, 0, sizeof(shard->observed));
    shard->live = 0;
    shard->oldest_released = 0;
    for (uint32_t number = 1; number <= shard->records; number++) {
        struct record *record = record_at(shard, number);

        if (record->flags & RECORD_LIVE) {
            chain(shard, number, record);
            count_in(shard, record);
        } else {
            queue_released(shard, number, record);
        }
    }
}

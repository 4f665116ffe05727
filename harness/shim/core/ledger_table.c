#include "harness/shim/core/ledger_table.h"

#include "harness/shim/core/system.h"

#include <string.h>

enum {
    FIRST_CHUNK_LOG2 = 8,
    FIRST_BUCKETS_LOG2 = 10,

    /* Released entries are recycled once there are more than so many, and than one in so many. */
    RELEASED_KEPT = 1024,
    RELEASED_SHARE = 16,
};

struct ledger_entry {
    uintptr_t inverted_address; /* A leak checker would take the plain one for a reference. */
    size_t size;
    const void *caller;
    uint64_t serial;
    uint32_t tag;
    uint32_t next; /* In its bucket. */
    uint8_t source;
    uint8_t kind;
    uint8_t flags;
    uint8_t front_log2;
};

enum { ENTRY_LIVE = 0x80 }; /* Beside the block's flags. */

static unsigned chunk_of(uint32_t number, size_t *place)
{
    const uint32_t shifted = number - 1 + (1U << FIRST_CHUNK_LOG2);
    const unsigned top_bit = 31 - (unsigned)__builtin_clz(shifted);

    *place = shifted ^ (1U << top_bit);
    return top_bit - FIRST_CHUNK_LOG2;
}

static struct ledger_entry *entry_at(const struct ledger_table *table, uint32_t number)
{
    size_t place;
    const unsigned chunk = chunk_of(number, &place);

    return &table->chunks[chunk][place];
}

static void unpack(const struct ledger_entry *entry, struct allocation *block)
{
    block->address = ~entry->inverted_address;
    block->size = entry->size;
    block->caller = entry->caller;
    block->serial = entry->serial;
    block->tag = entry->tag;
    block->source = entry->source;
    block->kind = entry->kind;
    block->flags = entry->flags & (uint8_t)~ENTRY_LIVE;
    block->front_log2 = entry->front_log2;
}

static void pack(const struct allocation *block, struct ledger_entry *entry)
{
    entry->size = block->size;
    entry->caller = block->caller;
    entry->serial = block->serial;
    entry->tag = block->tag;
    entry->source = block->source;
    entry->kind = block->kind;
    entry->front_log2 = block->front_log2;
    atomic_thread_fence(memory_order_release); /* ledger_table_repair trusts a live entry. */
    entry->flags = block->flags | ENTRY_LIVE;
}

/* The first two chunks of buckets are equally long, so that their total stays a power of two. */
static unsigned bucket_chunk_of(uint32_t index, uint32_t *first)
{
    const uint32_t small = (1U << FIRST_BUCKETS_LOG2) - 1;
    const unsigned top_bit = 31 - (unsigned)__builtin_clz(index | small);

    *first = (1U << top_bit) & ~small;
    return top_bit + 1 - FIRST_BUCKETS_LOG2;
}

static inline uint32_t *bucket_of(const struct ledger_table *table, uintptr_t address)
{
    /* The page number spreads page-aligned blocks; the scattering, those that are far apart. */
    const uint64_t scatter = ((address >> 16) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    const uint32_t index =
        (uint32_t)((address >> 4) + (address >> 12) + scatter) & (table->bucket_count - 1);
    uint32_t first;
    const unsigned chunk = bucket_chunk_of(index, &first);

    return &table->buckets[chunk][index - first];
}

/* Sources that are released by the same routine share their addresses. */
static enum source family_of(enum source source)
{
    return source == SOURCE_NEW ? SOURCE_MALLOC : source == SOURCE_NUMA ? SOURCE_MMAP : source;
}

static inline bool is_entry_of(const struct ledger_entry *entry, enum source source,
                               uintptr_t address)
{
    return entry->inverted_address == ~address && family_of(entry->source) == family_of(source);
}

static inline size_t recent_place(uintptr_t address)
{
    return (address >> 4 ^ address >> 9) % LEDGER_TABLE_RECENT;
}

static __attribute__((noinline)) struct ledger_entry *
search_bucket(const struct ledger_table *table, enum source source, uintptr_t address)
{
    for (uint32_t number = table->bucket_count ? *bucket_of(table, address) : 0; number != 0;) {
        struct ledger_entry *entry = entry_at(table, number);

        if (is_entry_of(entry, source, address))
            return entry;
        number = entry->next;
    }
    return NULL;
}

/* Live or released; or NULL. */
static inline struct ledger_entry *entry_of(const struct ledger_table *table, enum source source,
                                            uintptr_t address)
{
    struct ledger_entry *entry = table->recent[recent_place(address)];

    return entry != NULL && is_entry_of(entry, source, address)
               ? entry
               : search_bucket(table, source, address);
}

static bool is_live(const struct ledger_entry *entry)
{
    return entry != NULL && (entry->flags & ENTRY_LIVE) != 0;
}

static void chain(struct ledger_table *table, uint32_t number, struct ledger_entry *entry)
{
    uint32_t *bucket = bucket_of(table, ~entry->inverted_address);

    entry->next = *bucket;
    *bucket = number;
}

static void unchain(struct ledger_table *table, uint32_t number, const struct ledger_entry *entry)
{
    uint32_t *link = bucket_of(table, ~entry->inverted_address);

    while (*link != number)
        link = &entry_at(table, *link)->next;
    *link = entry->next;
}

static inline void count_in(struct ledger_table *table, const struct allocation *block)
{
    table->live++;
    if (block->flags & BLOCK_OBSERVED) {
        table->observed[block->source].blocks++;
        table->observed[block->source].bytes += block->size;
    }
}

static inline void release(struct ledger_table *table, struct ledger_entry *entry)
{
    const uint8_t flags = entry->flags;

    table->live--;
    if (flags & BLOCK_OBSERVED) {
        table->observed[entry->source].blocks--;
        table->observed[entry->source].bytes -= entry->size;
    }
    entry->flags = flags & (uint8_t)~ENTRY_LIVE;
}

static void rechain_all(struct ledger_table *table)
{
    for (uint32_t end = 1U << FIRST_BUCKETS_LOG2; end != 0 && end <= table->bucket_count;
         end *= 2) {
        uint32_t first;
        const unsigned chunk = bucket_chunk_of(end - 1, &first);

        memset(table->buckets[chunk], 0, (end - first) * sizeof(uint32_t));
    }
    for (uint32_t number = 1; number <= table->entries; number++)
        chain(table, number, entry_at(table, number));
}

/* Without memory for more buckets, the chains just get longer. */
static void grow_buckets(struct ledger_table *table)
{
    const uint32_t more = table->bucket_count ? table->bucket_count : 1U << FIRST_BUCKETS_LOG2;
    uint32_t first;
    const unsigned chunk = bucket_chunk_of(table->bucket_count, &first);

    if (chunk + 1 == LEDGER_TABLE_CHUNKS ||
        (table->buckets[chunk] = system_take_pages(more * sizeof(uint32_t))) == NULL)
        return;
    atomic_thread_fence(memory_order_release); /* ledger_table_repair trusts the count. */
    table->bucket_count += more;
    rechain_all(table);
}

static uint32_t recycle_entry(struct ledger_table *table)
{
    do
        table->last_recycled = table->last_recycled < table->entries ? table->last_recycled + 1 : 1;
    while (is_live(entry_at(table, table->last_recycled)));

    unchain(table, table->last_recycled, entry_at(table, table->last_recycled));
    return table->last_recycled;
}

/* 0 if there is no memory for it. */
static uint32_t append_entry(struct ledger_table *table)
{
    size_t place;
    const unsigned chunk = chunk_of(table->entries + 1, &place);

    if (table->entries >= table->bucket_count)
        grow_buckets(table);
    if (chunk >= LEDGER_TABLE_CHUNKS || table->bucket_count == 0)
        return 0;
    if (table->chunks[chunk] == NULL)
        table->chunks[chunk] =
            system_take_pages(sizeof(struct ledger_entry) << (chunk + FIRST_CHUNK_LOG2));
    atomic_thread_fence(memory_order_release);
    return table->chunks[chunk] ? ++table->entries : 0;
}

static __attribute__((noinline)) struct ledger_entry *make_entry(struct ledger_table *table,
                                                                 uintptr_t address)
{
    const uint32_t released = table->entries - table->live;
    const bool recycles = released > RELEASED_KEPT && released > table->entries / RELEASED_SHARE;
    const uint32_t number = recycles ? recycle_entry(table) : append_entry(table);

    if (number == 0)
        return NULL;

    struct ledger_entry *entry = entry_at(table, number);
    entry->inverted_address = ~address;
    chain(table, number, entry);
    return entry;
}

bool ledger_table_add(struct ledger_table *table, const struct allocation *block)
{
    struct ledger_entry *entry = entry_of(table, block->source, block->address);

    if (is_live(entry))
        release(table, entry);
    else if (entry == NULL && (entry = make_entry(table, block->address)) == NULL)
        return false;
    pack(block, entry);
    count_in(table, block);
    table->recent[recent_place(block->address)] = entry;
    return true;
}

bool ledger_table_find(const struct ledger_table *table, enum source source, uintptr_t address,
                       struct allocation *block)
{
    const struct ledger_entry *entry = entry_of(table, source, address);

    if (is_live(entry))
        unpack(entry, block);
    return is_live(entry);
}

bool ledger_table_take(struct ledger_table *table, enum source source, uintptr_t address,
                       struct allocation *block)
{
    struct ledger_entry *entry = entry_of(table, source, address);

    if (!is_live(entry))
        return false;
    unpack(entry, block);
    release(table, entry);
    return true;
}

bool ledger_table_recall(const struct ledger_table *table, enum source source, uintptr_t address,
                         struct allocation *block)
{
    const struct ledger_entry *entry = entry_of(table, source, address);

    if (entry == NULL || is_live(entry))
        return false;
    unpack(entry, block);
    return true;
}

size_t ledger_table_copy(const struct ledger_table *table, uint32_t *cursor,
                         struct allocation *blocks, size_t room)
{
    size_t count = 0;

    while (count < room && *cursor < table->entries) {
        const struct ledger_entry *entry = entry_at(table, ++*cursor);

        if (is_live(entry))
            unpack(entry, &blocks[count++]);
    }
    return count;
}

void ledger_table_repair(struct ledger_table *table)
{
    struct allocation block;

    rechain_all(table);
    memset(table->observed, 0, sizeof(table->observed));
    table->live = 0;
    for (uint32_t cursor = 0; ledger_table_copy(table, &cursor, &block, 1) > 0;)
        count_in(table, &block);
}

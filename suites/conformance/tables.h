/* The sizes, traits and tables of rows that cases on several topics share. */
#ifndef SUITES_CONFORMANCE_TABLES_H
#define SUITES_CONFORMANCE_TABLES_H

#include "harness/case/case.h"

/* Sizes. */

#define POOL_BYTES (64 * KIB)
#define MOST_OF_POOL (40 * KIB) /* One fits, unless overhead is heavy; two never do. */
#define QUARTER (POOL_BYTES / 4)
#define MODEST ((size_t)1024)
#define IMPOSSIBLE ((size_t)1 << 60) /* More than the address space. */
#define MALLOC_ALIGNMENT _Alignof(max_align_t)

static const size_t powers_of_two[] = {
    1,        2,         4,         8,         16,   32,      64,       128,
    256,      512,       1024,      2048,      4096, 8 * KIB, 16 * KIB, 32 * KIB,
    64 * KIB, 128 * KIB, 256 * KIB, 512 * KIB, MIB,  2 * MIB, 4 * MIB,
};

/* Traits. */

#define TINY_POOL POOL(16) /* Any request of MODEST bytes fails in it. */
#define LARGE_POOL POOL(4 * MIB)
#define NOT_PINNED NAMED(KEY_PINNED, VALUE_FALSE)

// clang-format off
#define PREDEFINED_FB_DATA(name) { TRAIT_ALLOCATOR, KEY_FB_DATA, name }
// clang-format on

#define EVERY_SYNC_HINT                                                                    \
    SYNC_HINT(VALUE_CONTENDED), SYNC_HINT(VALUE_UNCONTENDED), SYNC_HINT(VALUE_SERIALIZED), \
        SYNC_HINT(VALUE_PRIVATE)
#define EVERY_ACCESS \
    ACCESS(VALUE_ALL), ACCESS(VALUE_CGROUP), ACCESS(VALUE_PTEAM), ACCESS(VALUE_THREAD)
#define EVERY_PINNING NOT_PINNED, PINNED
#define EVERY_PARTITION                                                               \
    PARTITION(VALUE_ENVIRONMENT), PARTITION(VALUE_NEAREST), PARTITION(VALUE_BLOCKED), \
        PARTITION(VALUE_INTERLEAVED)

/* Every legal value of the 5.0 traits but the pool's, the alignment's and the fallback's. */
#define SECONDARY_TRAITS EVERY_SYNC_HINT, EVERY_ACCESS, EVERY_PINNING, EVERY_PARTITION
static const struct omp_trait secondary_traits[] = { SECONDARY_TRAITS };

/* Where memory comes from. */

static const enum constant memory_spaces[] = {
    SPACE_DEFAULT, SPACE_LARGE_CAP, SPACE_CONST, SPACE_HIGH_BW, SPACE_LOW_LAT,
};

static const enum constant predefined_allocators[] = {
    ALLOCATOR_DEFAULT, ALLOCATOR_LARGE_CAP, ALLOCATOR_CONST, ALLOCATOR_HIGH_BW,
    ALLOCATOR_LOW_LAT, ALLOCATOR_CGROUP,    ALLOCATOR_PTEAM, ALLOCATOR_THREAD,
};

/* Patterns of fault points that, between them, stop each source of memory alone. */
static const char *const memory_sources[] = {
    "memkind/hbw*", "memkind/dax*", "memkind/interleave", "memkind/*", "mmap", "mlock", "numa",
};

/*
 * A route is an allocator, predefined or created, and how a request reaches it: through so many
 * tiny pools, each of which passes it on with allocator_fb. create_route() builds it.
 */
struct route {
    bool is_predefined;
    enum constant name;
    bool on_high_bw_space; /* With just these traits. Otherwise as create() makes it. */
    struct omp_traits traits;
    unsigned hops;
};

// clang-format off
#define PREDEFINED(allocator) .is_predefined = true, .name = allocator
#define CREATED(...) .traits = { { __VA_ARGS__ } }

#define EVERY_ROUTE                                    \
    { CREATED(NO_TRAIT) },                             \
    { CREATED(LARGE_POOL, NULL_FB) },                  \
    { CREATED(TINY_POOL, DEFAULT_MEM_FB) },            \
    { CREATED(TINY_POOL, DEFAULT_MEM_FB), .hops = 3 }, \
    { PREDEFINED(ALLOCATOR_DEFAULT), .hops = 1 },      \
    { CREATED(LARGE_POOL, NULL_FB), .hops = 1 },       \
    { CREATED(LARGE_POOL, NULL_FB), .hops = 2 },       \
    { CREATED(LARGE_POOL, NULL_FB), .hops = 5 }

#define EVERY_PREDEFINED_ROUTE                         \
    { PREDEFINED(ALLOCATOR_DEFAULT) },                 \
    { PREDEFINED(ALLOCATOR_LARGE_CAP) },               \
    { PREDEFINED(ALLOCATOR_CONST) },                   \
    { PREDEFINED(ALLOCATOR_HIGH_BW) },                 \
    { PREDEFINED(ALLOCATOR_LOW_LAT) },                 \
    { PREDEFINED(ALLOCATOR_CGROUP) },                  \
    { PREDEFINED(ALLOCATOR_PTEAM) },                   \
    { PREDEFINED(ALLOCATOR_THREAD) }
// clang-format on

static const struct route routes[] = { EVERY_ROUTE };

/* Both fall back to default memory. */
static const struct route high_bandwidth_routes[] = {
    { CREATED(DEFAULT_MEM_FB), .on_high_bw_space = true },
    { PREDEFINED(ALLOCATOR_HIGH_BW) },
};

static const unsigned zero_or_one_hop[] = { 0, 1 };
static const unsigned zero_or_two_hops[] = { 0, 2 };

#endif

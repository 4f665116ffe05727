/* memkind's kinds and the fault points, by number and by name. Linked into the command too. */
#ifndef HARNESS_SHARED_POINTS_H
#define HARNESS_SHARED_POINTS_H

#include <stdbool.h>

/* X(the name after MEMKIND_, our name for it, what memory it needs) */
#define MEMKIND_KINDS(X)                                                                     \
    X(DEFAULT, "default", MEMORY_ORDINARY)                                                   \
    X(HBW_PREFERRED, "hbw_preferred", MEMORY_HBW)                                            \
    X(HBW, "hbw", MEMORY_HBW)                                                                \
    X(HBW_ALL, "hbw_all", MEMORY_HBW)                                                        \
    X(HBW_INTERLEAVE, "hbw_interleave", MEMORY_HBW)                                          \
    X(HBW_HUGETLB, "hbw_hugetlb", MEMORY_HBW)                                                \
    X(HBW_ALL_HUGETLB, "hbw_all_hugetlb", MEMORY_HBW)                                        \
    X(HBW_PREFERRED_HUGETLB, "hbw_preferred_hugetlb", MEMORY_HBW)                            \
    X(HBW_GBTLB, "hbw_gbtlb", MEMORY_HBW)                                                    \
    X(HBW_PREFERRED_GBTLB, "hbw_preferred_gbtlb", MEMORY_HBW)                                \
    X(REGULAR, "regular", MEMORY_ORDINARY)                                                   \
    X(INTERLEAVE, "interleave", MEMORY_ORDINARY)                                             \
    X(HUGETLB, "hugetlb", MEMORY_ORDINARY)                                                   \
    X(GBTLB, "gbtlb", MEMORY_ORDINARY)                                                       \
    X(DAX_KMEM, "dax_kmem", MEMORY_LARGE)                                                    \
    X(DAX_KMEM_ALL, "dax_kmem_all", MEMORY_LARGE)                                            \
    X(DAX_KMEM_PREFERRED, "dax_kmem_preferred", MEMORY_LARGE)                                \
    X(DAX_KMEM_INTERLEAVE, "dax_kmem_interleave", MEMORY_LARGE)                              \
    X(HIGHEST_CAPACITY, "highest_capacity", MEMORY_ORDINARY)                                 \
    X(HIGHEST_CAPACITY_PREFERRED, "highest_capacity_preferred", MEMORY_ORDINARY)             \
    X(HIGHEST_CAPACITY_LOCAL, "highest_capacity_local", MEMORY_ORDINARY)                     \
    X(HIGHEST_CAPACITY_LOCAL_PREFERRED, "highest_capacity_local_preferred", MEMORY_ORDINARY) \
    X(LOWEST_LATENCY_LOCAL, "lowest_latency_local", MEMORY_ORDINARY)                         \
    X(LOWEST_LATENCY_LOCAL_PREFERRED, "lowest_latency_local_preferred", MEMORY_ORDINARY)     \
    X(HIGHEST_BANDWIDTH_LOCAL, "highest_bandwidth_local", MEMORY_HBW)                        \
    X(HIGHEST_BANDWIDTH_LOCAL_PREFERRED, "highest_bandwidth_local_preferred", MEMORY_HBW)

enum memory_class { MEMORY_ORDINARY, MEMORY_HBW, MEMORY_LARGE };

#define AS_KIND(symbol, name, memory) KIND_##symbol,
enum kind {
    MEMKIND_KINDS(AS_KIND) KIND_CREATED, /* Any kind that the program made itself. */
    KIND_COUNT,
    KIND_ANY = KIND_COUNT, /* What a caller means by a NULL kind: whichever the block has. */
};

const char *kind_name(enum kind kind);
const char *kind_symbol(enum kind kind);
enum memory_class kind_memory(enum kind kind);

enum point {
    POINT_NONE,
    POINT_MALLOC,
    POINT_MMAP,
    POINT_MLOCK,
    POINT_NUMA,
    POINT_NUMA_AVAILABLE,
    POINT_POOL,
    POINT_GPU_DEVICE,
    POINT_GPU_HOST,
    POINT_GPU_MANAGED,
    POINT_MEMKIND,                                /* Add the kind. */
    POINT_AVAILABLE = POINT_MEMKIND + KIND_COUNT, /* Add the kind. */
    POINT_COUNT = POINT_AVAILABLE + KIND_COUNT,
};

const char *point_name(enum point point);

/* Patterns are described in control.h. Nothing matches POINT_NONE. */
bool point_matches(enum point point, const char *pattern);
bool point_pattern_is_known(const char *pattern);

#endif

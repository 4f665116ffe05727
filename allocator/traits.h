/* An allocator's traits, checked. All zeros is the default of every trait. */
#ifndef ALLOCATOR_TRAITS_H
#define ALLOCATOR_TRAITS_H

#include "allocator/abi.h"

#include <stdbool.h>
#include <stddef.h>

enum access { ACCESS_ALL, ACCESS_CGROUP, ACCESS_PTEAM, ACCESS_THREAD };

enum fallback { FALLBACK_DEFAULT_MEM, FALLBACK_NULL, FALLBACK_ABORT, FALLBACK_ALLOCATOR };

enum partitioning {
    PARTITION_ENVIRONMENT,
    PARTITION_NEAREST,
    PARTITION_BLOCKED,
    PARTITION_INTERLEAVED,
    PARTITION_PARTITIONER,
};

/* What becomes of a request when high-bandwidth or large-capacity memory is full. */
enum placement {
    PLACEMENT_VERIFIED,  /* It fails, and the fallback trait decides. */
    PLACEMENT_PREFERRED, /* Its pages spill into other memory. */
    PLACEMENT_BOUND,     /* The kernel kills the process that touches them. */
};

struct traits {
    size_t alignment;
    size_t pool_size; /* 0 for no limit. */
    size_t part_size;
    enum access access;
    enum fallback fallback;
    enum partitioning partition;
    enum placement placement;
    allocator_handle fb_data;
    const struct partitioner *partitioner;
    uintptr_t partitioner_arg;
    bool requests_overlap_never; /* sync_hint is serialized or private. */
    bool pinned;
    bool huge_pages;
};

/* Sets the listed traits. False for an unknown key or value, or a device that is not the host. */
bool traits_read(const struct alloctrait *list, size_t count, struct traits *traits);

#endif

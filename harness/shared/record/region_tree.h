/*
 * A process's regions and their counts. Links are distances, so a tree may lie in memory that
 * `ompact run` maps at another address. Linked into the command too.
 */
#ifndef HARNESS_SHARED_RECORD_REGION_TREE_H
#define HARNESS_SHARED_RECORD_REGION_TREE_H

#include "harness/observe/include/ompact/region.h"
#include "harness/shared/block.h"
#include "harness/shared/points.h"

/* What is counted apart. */
enum column {
    COLUMN_TOTAL,
    COLUMN_MALLOC,
    COLUMN_NEW,
    COLUMN_OPENMP,
    COLUMN_MEMKIND,
    COLUMN_KINDS, /* Add the kind. */
    COLUMN_GPU = COLUMN_KINDS + KIND_COUNT,
    COLUMN_GPU_MEMORIES, /* Add the enum gpu_memory. */
    COLUMN_COUNT = COLUMN_GPU_MEMORIES + GPU_MEMORY_COUNT,
};

/* As ompact_region_read takes it. */
const char *column_name(enum column column);

/* The fields of struct ompact_usage. */
struct region_counts {
    _Atomic uint64_t calls;
    _Atomic uint64_t failures;
    _Atomic uint64_t bytes_allocated;
    _Atomic uint64_t frees;
    _Atomic uint64_t unknown_frees;
    _Atomic uint64_t bytes_freed;
    _Atomic uint64_t peak_bytes;
};

/* Adds the counts, and keeps the higher peak. */
void usage_add(struct ompact_usage *usage, const struct region_counts *counts);

/* Bytes from a region to another, or 0 for none. */
typedef _Atomic intptr_t region_link;

/* The root stands for the whole process, and has no name. */
struct region {
    region_link parent;
    region_link first_child;
    region_link next_sibling; /* In the order of their first starts. */
    _Atomic uint64_t visits;
    struct region_counts counts[COLUMN_COUNT];
    char name[];
};

static inline struct region *region_at(const struct region *from, intptr_t link)
{
    return link == 0 ? NULL : (struct region *)((intptr_t)from + link);
}

/* The next in a walk that puts parents first, or NULL. Keeps *depth up to date. */
const struct region *region_next(const struct region *region, bool into_children, unsigned *depth);

#endif

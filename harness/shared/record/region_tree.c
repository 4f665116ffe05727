#include "harness/shared/record/region_tree.h"

const char *column_name(enum column column)
{
    static const char *const names[COLUMN_COUNT] = {
        [COLUMN_TOTAL] = "total",   [COLUMN_MALLOC] = "malloc",   [COLUMN_NEW] = "new",
        [COLUMN_OPENMP] = "openmp", [COLUMN_MEMKIND] = "memkind", [COLUMN_GPU] = "gpu",
    };

    if (names[column] != NULL)
        return names[column];
    if (column < COLUMN_GPU)
        return point_name((enum point)(POINT_MEMKIND + (int)(column - COLUMN_KINDS)));
    return point_name((enum point)(POINT_GPU_DEVICE + (int)(column - COLUMN_GPU_MEMORIES)));
}

void usage_add(struct ompact_usage *usage, const struct region_counts *counts)
{
    const uint64_t peak = counts->peak_bytes;

    usage->calls += counts->calls;
    usage->failures += counts->failures;
    usage->bytes_allocated += counts->bytes_allocated;
    usage->frees += counts->frees;
    usage->unknown_frees += counts->unknown_frees;
    usage->bytes_freed += counts->bytes_freed;
    usage->peak_bytes = peak > usage->peak_bytes ? peak : usage->peak_bytes;
}

const struct region *region_next(const struct region *region, bool into_children, unsigned *depth)
{
    if (into_children && region->first_child != 0) {
        ++*depth;
        return region_at(region, region->first_child);
    }
    while (region != NULL && region->next_sibling == 0) {
        region = region_at(region, region->parent);
        --*depth;
    }
    return region ? region_at(region, region->next_sibling) : NULL;
}

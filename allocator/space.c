#include "allocator/space.h"

#include "allocator/message.h"

#include <stdatomic.h>

#define SUBSET_MARK (UINT64_C(1) << 63)

enum use { USE_PREFERRED, USE_BOUND, USE_INTERLEAVED, USE_HUGE, USE_HUGE_BOUND, USE_COUNT };
enum { CHOICES = 2 };

/* The first choice that is offered wins. There is no preferred kind if two nodes tie for it. */
static const enum kind kinds[MEMORY_COUNT][USE_COUNT][CHOICES] = {
    [MEMORY_ORDINARY] = {
        [USE_PREFERRED] = { KIND_DEFAULT },
        [USE_BOUND] = { KIND_DEFAULT },
        [USE_INTERLEAVED] = { KIND_INTERLEAVE, KIND_DEFAULT },
        [USE_HUGE] = { KIND_HUGETLB },
        [USE_HUGE_BOUND] = { KIND_HUGETLB },
    },
    [MEMORY_HIGH_BW] = {
        [USE_PREFERRED] = { KIND_HBW_PREFERRED, KIND_HBW_INTERLEAVE },
        [USE_BOUND] = { KIND_HBW },
        [USE_INTERLEAVED] = { KIND_HBW_INTERLEAVE, KIND_HBW_PREFERRED },
        [USE_HUGE] = { KIND_HBW_PREFERRED_HUGETLB },
        [USE_HUGE_BOUND] = { KIND_HBW_HUGETLB },
    },
    [MEMORY_LARGE_CAP] = {
        [USE_PREFERRED] = { KIND_DAX_KMEM_PREFERRED, KIND_DAX_KMEM_INTERLEAVE },
        [USE_BOUND] = { KIND_DAX_KMEM, KIND_DAX_KMEM_ALL },
        [USE_INTERLEAVED] = { KIND_DAX_KMEM_INTERLEAVE, KIND_DAX_KMEM_PREFERRED },
    },
};

bool space_from_handle(space_handle handle, struct space *space)
{
    *space = (struct space){ MEMORY_ORDINARY, 0 };
    switch (handle) {
    case NULL_MEM_SPACE:
    case DEFAULT_MEM_SPACE:
    case CONST_MEM_SPACE:
    case LOW_LAT_MEM_SPACE:
        return true;
    case HIGH_BW_MEM_SPACE:
        space->memory = MEMORY_HIGH_BW;
        return true;
    case LARGE_CAP_MEM_SPACE:
        space->memory = MEMORY_LARGE_CAP;
        return true;
    default:
        space->memory = (enum memory)((handle ^ SUBSET_MARK) >> NODES_MAX);
        space->subset = handle & EVERY_NODE;
        return space->memory < MEMORY_COUNT && space->subset != 0;
    }
}

space_handle space_subset_handle(enum memory memory, node_set subset)
{
    return SUBSET_MARK | (space_handle)memory << NODES_MAX | subset;
}

static enum kind first_offered(enum memory memory, enum use use)
{
    for (size_t i = 0; i < CHOICES; i++)
        if (backend_offers(kinds[memory][use][i]))
            return kinds[memory][use][i];
    return KIND_NONE;
}

static enum use use_of(const struct traits *traits)
{
    if (traits->placement == PLACEMENT_BOUND)
        return traits->huge_pages ? USE_HUGE_BOUND : USE_BOUND;
    if (traits->huge_pages)
        return USE_HUGE;
    return traits->partition == PARTITION_INTERLEAVED ? USE_INTERLEAVED : USE_PREFERRED;
}

enum kind space_kind(enum memory memory, const struct traits *traits)
{
    static const char *const names[MEMORY_COUNT] = {
        [MEMORY_ORDINARY] = "omp_default_mem_space",
        [MEMORY_HIGH_BW] = "omp_high_bw_mem_space",
        [MEMORY_LARGE_CAP] = "omp_large_cap_mem_space",
    };
    static atomic_bool said[MEMORY_COUNT][2];
    const enum kind kind = first_offered(memory, use_of(traits));

    if (kind == KIND_NONE && !atomic_exchange(&said[memory][traits->huge_pages], true))
        message_warn("%s%s is refused: %s", names[memory],
                     traits->huge_pages ? " with huge pages" : "", backend_excuse());
    return kind;
}

/* memkind does not list a kind's nodes, but the policy of an interleaved block names them all. */
static node_set special_nodes(enum memory memory)
{
    const enum kind kind = first_offered(memory, USE_INTERLEAVED);
    void *sample = kind == KIND_NONE ? NULL : backend_obtain(kind, 1, false);
    if (sample == NULL)
        return 0;

    const node_set nodes = numa_policy_nodes(sample);
    backend_release(kind, sample);
    return nodes;
}

node_set space_nodes(struct space space)
{
    if (space.subset != 0)
        return space.subset;
    if (first_offered(space.memory, USE_PREFERRED) == KIND_NONE)
        return 0;

    const node_set allowed = numa_allowed_nodes();
    if (nodes_count(allowed) < 2)
        return allowed == 0 ? 1 : allowed;

    const node_set nodes =
        space.memory == MEMORY_ORDINARY
            ? allowed & ~special_nodes(MEMORY_HIGH_BW) & ~special_nodes(MEMORY_LARGE_CAP)
            : special_nodes(space.memory);
    return nodes == 0 ? allowed : nodes;
}

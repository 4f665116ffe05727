#include "allocator/allocator.h"

#include <stdlib.h>

#define ORDINARY(name) [name] = { .handle = (name), .kind = KIND_DEFAULT }
#define SPECIAL(name, its_memory)                      \
    [name] = { .handle = (name),                       \
               .treatment = TREAT_COMMIT | TREAT_DROP, \
               .space.memory = (its_memory) }

/* The access traits of the last three would matter only to a pool, and they have none. */
struct allocator permanent_allocators[PERMANENT_COUNT] = {
    [DEFAULT_MEM_ALLOC] = { .handle = DEFAULT_MEM_ALLOC,
                            .kind = KIND_DEFAULT,
                            .traits.fallback = FALLBACK_NULL },
    SPECIAL(LARGE_CAP_MEM_ALLOC, MEMORY_LARGE_CAP),
    ORDINARY(CONST_MEM_ALLOC),
    SPECIAL(HIGH_BW_MEM_ALLOC, MEMORY_HIGH_BW),
    ORDINARY(LOW_LAT_MEM_ALLOC),
    ORDINARY(CGROUP_MEM_ALLOC),
    ORDINARY(PTEAM_MEM_ALLOC),
    ORDINARY(THREAD_MEM_ALLOC),
};

/* Whether the kind, left to itself, would put pages elsewhere than the traits ask. */
static bool kind_falls_short(const struct allocator *allocator)
{
    switch (allocator->traits.partition) {
    case PARTITION_ENVIRONMENT:
        return false;
    case PARTITION_NEAREST:
        return allocator->space.memory == MEMORY_ORDINARY; /* The special kinds pick the nearest. */
    default:
        /* The interleaving kinds too: they know no part_size, and INTERLEAVE takes in HBW nodes. */
        return true;
    }
}

static void plan_treatment(struct allocator *allocator)
{
    const struct traits *traits = &allocator->traits;
    const struct space whole = { .memory = allocator->space.memory };

    if (allocator->space.subset != 0 || kind_falls_short(allocator)) {
        allocator->nodes = space_nodes(allocator->space);
        if (nodes_count(space_nodes(whole)) > 1)
            allocator->treatment |= TREAT_PLACE;
        else if (allocator->kind == KIND_INTERLEAVE && nodes_count(numa_allowed_nodes()) > 1)
            allocator->kind = KIND_DEFAULT;
    }
    if (traits->partition == PARTITION_PARTITIONER)
        allocator->treatment |= TREAT_PARTITION;
    if (whole.memory != MEMORY_ORDINARY && traits->placement == PLACEMENT_VERIFIED)
        allocator->treatment |= TREAT_COMMIT;
    if (traits->pinned)
        allocator->treatment |= TREAT_LOCK;
    /* Some kernels drop the whole of a huge page when asked for a part, and neighbours with it. */
    if ((allocator->treatment & (TREAT_PLACE | TREAT_COMMIT)) && !traits->huge_pages)
        allocator->treatment |= TREAT_DROP;
}

static bool describe(struct allocator *allocator, space_handle space, const struct alloctrait *list,
                     size_t count)
{
    const struct traits *traits = &allocator->traits;

    *allocator = (struct allocator){ .space_as_given = space,
                                     .pool.accounts_lock = PTHREAD_MUTEX_INITIALIZER };
    if (!space_from_handle(space, &allocator->space) ||
        !traits_read(list, count, &allocator->traits))
        return false;
    if (traits->fallback == FALLBACK_ALLOCATOR && allocator_find(traits->fb_data) == NULL)
        return false;
    if (traits->partition == PARTITION_PARTITIONER && traits->partitioner == NULL)
        return false;

    allocator->kind = space_kind(allocator->space.memory, traits);
    if (allocator->kind == KIND_NONE)
        return false;
    plan_treatment(allocator);

    /* Blocks share a huge page, so one block's part of it cannot be bound to a node. */
    return !(traits->huge_pages && (allocator->treatment & TREAT_PLACE));
}

allocator_handle allocator_create(space_handle space, const struct alloctrait *traits, size_t count)
{
    struct allocator *allocator = malloc(sizeof *allocator);

    if (allocator != NULL && describe(allocator, space, traits, count) && handles_add(allocator))
        return allocator->handle;
    free(allocator);
    return NULL_ALLOCATOR;
}

allocator_handle allocator_create_initial(space_handle space, const struct alloctrait *traits,
                                          size_t count)
{
    struct allocator *allocator = &permanent_allocators[INITIAL_ALLOC];

    if (describe(allocator, space, traits, count))
        allocator->handle = INITIAL_ALLOC;
    return allocator->handle;
}

void allocator_destroy(allocator_handle handle)
{
    if (handle < PERMANENT_COUNT)
        return;

    struct allocator *allocator = allocator_require(handle, "the allocator to destroy");
    handles_remove(handle);
    pool_destroy(&allocator->pool);
    free(allocator);
}

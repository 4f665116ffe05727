/*
 * The back end without memkind. Ordinary memory comes from malloc. Each block of another kind is a
 * mapping of its own, whose policy names the nodes that memkind's kind would have.
 */
#include "allocator/backends.h"
#include "allocator/topology.h"

#include <stdlib.h>
#include <sys/mman.h>

static const struct binding {
    bool (*apply)(void *start, size_t size, node_set nodes); /* Null if it is not offered. */
    enum tier tier;
    bool nearest_only;
} bindings[KIND_COUNT] = {
    [KIND_HBW] = { numa_bind, TIER_HIGH_BW, true },
    [KIND_HBW_PREFERRED] = { numa_prefer, TIER_HIGH_BW, true },
    [KIND_HBW_INTERLEAVE] = { numa_interleave, TIER_HIGH_BW, false },
    [KIND_DAX_KMEM] = { numa_bind, TIER_LARGE_CAP, true },
    [KIND_DAX_KMEM_ALL] = { numa_bind, TIER_LARGE_CAP, false },
    [KIND_DAX_KMEM_PREFERRED] = { numa_prefer, TIER_LARGE_CAP, true },
    [KIND_DAX_KMEM_INTERLEAVE] = { numa_interleave, TIER_LARGE_CAP, false },
};

static node_set nodes_of(const struct binding *binding)
{
    return binding->nearest_only ? topology_nearest(binding->tier) : topology_nodes(binding->tier);
}

static bool offers(enum kind kind)
{
    const struct binding *binding = &bindings[kind];

    if (binding->apply == NULL)
        return false;

    /* The kernel prefers only one node, and would leave an equally near one unused. */
    const int count = nodes_count(nodes_of(binding));
    return binding->apply == numa_prefer ? count == 1 : count > 0;
}

/* A mapping starts with its length. */
static void *map(const struct binding *binding, size_t size)
{
    size_t length = 0;

    if (__builtin_add_overflow(size, sizeof length, &length))
        return NULL;

    size_t *start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (!binding->apply(start, length, nodes_of(binding))) {
        munmap(start, length);
        return NULL;
    }
    *start = length;
    return start + 1;
}

static void *obtain(enum kind kind, size_t size, bool zeroed)
{
    if (kind != KIND_DEFAULT)
        return map(&bindings[kind], size);
    return zeroed ? calloc(1, size) : malloc(size);
}

static void release(enum kind kind, void *base)
{
    size_t *start = (size_t *)base - 1;

    if (kind == KIND_DEFAULT)
        free(base);
    else
        munmap(start, *start);
}

const struct backend backend_on_kernel = {
    offers, obtain, release, "libmemkind.so.0 cannot be loaded, and none is found without it", true
};

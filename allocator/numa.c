#include "allocator/numa.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel refuses a mask with fewer bits than it has possible nodes. */
enum { MASK_BITS = 1024 };

struct policy {
    int mode;
    node_set mask[MASK_BITS / (sizeof(node_set) * CHAR_BIT)];
};

node_set nodes_pick(node_set nodes, size_t index)
{
    for (size_t i = 0; i < index && nodes != 0; i++)
        nodes &= nodes - 1;
    return nodes & -nodes;
}

static node_set only_node(int node)
{
    return (unsigned)node < NODES_MAX ? UINT64_C(1) << node : 0;
}

size_t page_size(void)
{
    return (size_t)getpagesize();
}

/* A failed call leaves the default policy, with no nodes. */
static struct policy get_policy(const void *address, unsigned long flags)
{
    struct policy policy = { 0 };

    syscall(SYS_get_mempolicy, &policy.mode, policy.mask, (unsigned long)MASK_BITS, address, flags);
    return policy;
}

static bool set_policy(void *start, size_t size, const struct policy *policy)
{
    return syscall(SYS_mbind, start, size, (long)policy->mode, policy->mask,
                   (unsigned long)MASK_BITS, (unsigned long)MPOL_MF_MOVE) == 0;
}

node_set numa_allowed_nodes(void)
{
    return get_policy(NULL, MPOL_F_MEMS_ALLOWED).mask[0] & EVERY_NODE;
}

node_set numa_callers_node(void)
{
    int node = -1;

    syscall(SYS_getcpu, NULL, &node, NULL);
    return only_node(node);
}

node_set numa_policy_nodes(const void *address)
{
    return get_policy(address, MPOL_F_ADDR).mask[0] & EVERY_NODE;
}

bool numa_prefer(void *start, size_t size, node_set node)
{
    return set_policy(start, size, &(struct policy){ MPOL_PREFERRED, { node } });
}

bool numa_bind(void *start, size_t size, node_set nodes)
{
    return set_policy(start, size, &(struct policy){ MPOL_BIND, { nodes } });
}

bool numa_interleave(void *start, size_t size, node_set nodes)
{
    return set_policy(start, size, &(struct policy){ MPOL_INTERLEAVE, { nodes } });
}

void numa_copy_policy(void *start, size_t size, const void *model)
{
    const struct policy policy = get_policy(model, MPOL_F_ADDR);

    set_policy(start, size, &policy);
}

/* Keeps only the pages that are known to be on another node, and returns their number. */
static size_t keep_strays(void **pages, size_t count, node_set nodes)
{
    int found[NUMA_BATCH];
    size_t strays = 0;

    if (syscall(SYS_move_pages, 0L, count, pages, NULL, found, 0L) != 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (found[i] >= 0 && (only_node(found[i]) & nodes) == 0)
            pages[strays++] = pages[i];
    return strays;
}

/*
 * A page that the heap reuses may have spilled long ago, and one that is shared with a neighbour
 * cannot be dropped. Moving mends both, and fails politely when the nodes are full.
 */
bool numa_gather(void **pages, size_t count, node_set nodes)
{
    int targets[NUMA_BATCH];
    int found[NUMA_BATCH];
    size_t strays = keep_strays(pages, count, nodes);

    for (node_set left = nodes; strays > 0 && left != 0; left &= left - 1) {
        for (size_t i = 0; i < strays; i++)
            targets[i] = __builtin_ctzll(left);
        syscall(SYS_move_pages, 0L, strays, pages, targets, found, (long)MPOL_MF_MOVE);
        strays = keep_strays(pages, strays, nodes);
    }
    return strays == 0;
}

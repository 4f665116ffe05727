#include "harness/shim/capacity/policy_calls.h"

#include "harness/shared/record/audit.h"
#include "harness/shared/record/mappings.h"
#include "harness/shared/record/placing.h"
#include "harness/shared/record/policy.h"
#include "harness/shim/capacity/migration.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/capacity/transaction.h"

#include <errno.h>
#include <numaif.h>
#include <string.h>

enum { FLAG_BALANCING = 1 << 13, FLAG_RELATIVE = 1 << 14, FLAG_STATIC = 1 << 15 };
enum { MODE_FLAGS = FLAG_BALANCING | FLAG_RELATIVE | FLAG_STATIC };
enum { WORD_BITS = 64, KERNEL_NODES_MAX = 1024 };

static size_t words_of(struct user_mask mask)
{
    return (mask.limit - 1 + WORD_BITS - 1) / WORD_BITS;
}

static long check_mask(struct user_mask mask)
{
    if (mask.limit - 1 > kernel_page_size() * 8)
        return -EINVAL;
    return kernel_has_mapped((uintptr_t)mask.words, words_of(mask) * sizeof(long)) ? 0 : -EFAULT;
}

long mask_read(struct user_mask mask, struct named_nodes *named)
{
    *named = (struct named_nodes){ 0 };
    if (mask.words == NULL || mask.limit == 1)
        return 0;

    const long error = check_mask(mask);
    for (size_t i = 0; error == 0 && i < words_of(mask); i++) {
        const size_t bits = mask.limit - 1 - i * WORD_BITS;
        const uint64_t word =
            mask.words[i] & (bits < WORD_BITS ? node_bit((unsigned)bits) - 1 : ~0UL);

        if (word != 0 && i >= KERNEL_NODES_MAX / WORD_BITS)
            return -EINVAL;
        named->nodes |= i == 0 ? word : 0;
        named->has_far_nodes |= i > 0 && word != 0;
        EACH_NODE (turn, word)
            named->relative |=
                node_bit(node_by_turn(nodes_allowed(&own.record->shape), i * WORD_BITS + turn));
    }
    return error;
}

static long read_policy(int mode, struct user_mask mask, struct policy *policy,
                        struct named_nodes *named)
{
    const int flags = mode & MODE_FLAGS;

    *policy = (struct policy){ .mode = mode & ~MODE_FLAGS, .flags = flags };
    if ((unsigned)policy->mode > MODE_PREFERRED_MANY ||
        ((flags & FLAG_STATIC) != 0 && (flags & FLAG_RELATIVE) != 0) ||
        ((flags & FLAG_BALANCING) != 0 && policy->mode != MODE_BIND))
        return -EINVAL;
    return mask_read(mask, named);
}

/* Returns the policy's number. */
static long complete_policy(struct policy policy, struct named_nodes named)
{
    const bool is_empty = named.nodes == 0 && !named.has_far_nodes;

    if (policy.mode == MODE_DEFAULT)
        return is_empty ? 0 : -EINVAL;
    if (policy.mode == MODE_PREFERRED && is_empty)
        policy.mode = MODE_LOCAL;
    policy.nodes = (policy.flags & FLAG_RELATIVE) != 0
                       ? named.relative
                       : named.nodes & nodes_allowed(&own.record->shape);
    policy.named = policy.flags != 0 ? named.nodes : 0;
    if (policy.mode == MODE_LOCAL ? !is_empty || policy.flags != 0 : policy.nodes == 0)
        return -EINVAL;
    if (policy.mode == MODE_PREFERRED)
        policy.nodes = node_bit(node_from(policy.nodes, 0));

    const int number = policy_number(own.record, policy);
    return number < 0 ? -ENOMEM : number;
}

long model_set_mempolicy(int mode, struct user_mask mask)
{
    struct named_nodes named;
    struct policy policy;
    long result = read_policy(mode, mask, &policy, &named);

    if (result == 0)
        result = complete_policy(policy, named);
    if (result >= 0)
        thread_set_policy((uint16_t)result);
    return result < 0 ? result : 0;
}

static long write_mask(struct user_mask mask, node_mask nodes)
{
    const long error = mask.words == NULL || mask.limit == 1 ? 0 : check_mask(mask);

    if (error == 0 && mask.words != NULL && mask.limit > 1) {
        memset(mask.words, 0, words_of(mask) * sizeof(long));
        mask.words[0] = nodes;
    }
    return error;
}

/* The page is read in first. That may bring the page of zeros, which lies on the first node. */
static int node_at(uintptr_t address)
{
    const int node = migration_node_of(address);

    return node >= 0 ? node : (int)node_from(nodes_allowed(&own.record->shape), 0);
}

static const struct policy *policy_at(uintptr_t address)
{
    struct page *page = page_at(&own, address);

    return &own.record->policies[page != NULL ? *page_policy(own.record, page) : 0];
}

long model_get_mempolicy(int *mode, struct user_mask mask, uintptr_t address, unsigned long flags)
{
    const node_mask all = own.record->shape.nodes;
    const bool by_address = (flags & MPOL_F_ADDR) != 0;

    if ((mask.words != NULL && mask.limit < NODES_MAX - (unsigned)__builtin_clzll(all)) ||
        (flags > (MPOL_F_NODE | MPOL_F_ADDR) && flags != MPOL_F_MEMS_ALLOWED) ||
        (!by_address && address != 0 && flags != MPOL_F_MEMS_ALLOWED))
        return -EINVAL;
    if (by_address &&
        !((flags & MPOL_F_NODE) != 0 ? kernel_read_page(address) : kernel_has_mapped(address, 1)))
        return -EFAULT;

    const struct policy *policy =
        by_address ? policy_at(address) : &own.record->policies[thread_own()->policy];
    int answer = flags == MPOL_F_MEMS_ALLOWED ? 0 : policy->mode | policy->flags;
    if ((flags & MPOL_F_NODE) != 0) {
        if (!by_address && policy->mode != MODE_INTERLEAVE)
            return -EINVAL;
        answer = by_address ? node_at(address) : (int)node_from(policy->nodes, 0);
    }
    if (mode != NULL && !kernel_has_mapped((uintptr_t)mode, sizeof(*mode)))
        return -EFAULT;
    if (mode != NULL)
        *mode = answer;
    return write_mask(mask, flags == MPOL_F_MEMS_ALLOWED ? nodes_allowed(&own.record->shape)
                            : policy->flags != 0         ? policy->named
                                                         : policy->nodes);
}

static bool is_astray(struct mover *mover, const struct page_walk *walk, node_mask nodes)
{
    const unsigned node = mover_node_of(mover, walk->page, walk->address);

    return node < NODES_MAX && (nodes & node_bit(node)) == 0;
}

static bool any_is_astray(struct range range, node_mask nodes)
{
    AUTO_MOVER struct mover mover = mover_start(&own, 0);

    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        if (is_astray(&mover, &walk, nodes))
            return true;
    }
    return false;
}

/* Returns whether all found room. */
static bool gather(struct range range, node_mask nodes, unsigned flags)
{
    AUTO_MOVER struct mover mover = mover_start(&own, flags);

    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        if (!is_astray(&mover, &walk, nodes) || !mover_may_move(&mover, walk.page, walk.address))
            continue;

        const struct write write = { .thread = thread_own(), .address = walk.address };
        audit_for_write(&own, walk.page, write);

        const unsigned node = page_placement(&own, walk.page, write).node;
        if (node == NODES_MAX || !page_move(&own, walk.page, node))
            return false;
    }
    return true;
}

static size_t followed_bytes(struct range range)
{
    size_t known = 0;

    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);)
        known += walk.page->state != PAGE_UNKNOWN ? walk.page_size : 0;
    return known;
}

static bool has_shared_part(struct range range)
{
    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        if (walk.page->state == PAGE_COMMON)
            return true;
    }
    return false;
}

/* What was written so far has to be placed by the old policy. */
static void catch_up(struct range range)
{
    transaction_join();
    if (own.record->holder_count > 1 && has_shared_part(range))
        look_at_others(own.record, own.process, IF_FAULTED);
    transaction_look(IF_FAULTED);
    if (followed_bytes(range) != range.size || own.process->is_followed_whole)
        mappings_follow(&own, range);
    look_at_range(&own, range);
}

long model_mbind(struct range range, int mode, struct user_mask mask, unsigned flags)
{
    const size_t page_size = kernel_page_size();
    const bool moves = (flags & (MPOL_MF_MOVE | MPOL_MF_MOVE_ALL)) != 0;
    struct named_nodes named;
    struct policy policy;
    long number = read_policy(mode, mask, &policy, &named);

    if (number == 0)
        number = migration_check_flags(flags & ~(unsigned)MPOL_MF_STRICT);
    if (number < 0)
        return number;
    range.size = (range.size + page_size - 1) & ~(page_size - 1);
    if (range.start % page_size != 0 || range.start + range.size < range.start)
        return -EINVAL;
    if (range.size == 0 || (number = complete_policy(policy, named)) < 0)
        return number;

    const bool is_whole = kernel_has_mapped(range.start, range.size);
    const bool is_strict = (flags & MPOL_MF_STRICT) != 0 && number != 0;
    if (!is_whole && number != 0)
        return -EFAULT;
    catch_up(range);
    if (!is_whole && followed_bytes(range) == 0)
        return -EFAULT;
    if (is_strict && !moves && any_is_astray(range, named.nodes))
        return -EIO;
    for (struct page_walk walk = page_walk(&own, range); page_walk_next(&walk);) {
        /* Shared memory hears of a policy only if that is new to this mapping of it. */
        if (walk.page->state != PAGE_UNKNOWN && walk.page->policy != number) {
            walk.page->policy = (uint16_t)number;
            *page_policy(own.record, walk.page) = (uint16_t)number;
        }
    }
    return moves && !gather(range, named.nodes, flags) && is_strict ? -EIO : 0;
}

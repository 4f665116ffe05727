/* The routines of hbwmalloc, on the stand-in's kinds. */
#include "harness/shim/core/hbw_policy.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/standin/kinds/binding.h"
#include "harness/shim/standin/kinds/handles.h"

#include <errno.h>
#include <numaif.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_uint final_policy; /* 0 until it is set, or the first block makes it final. */

EXPORTED hbw_policy_t hbw_get_policy(void)
{
    return final_policy != 0 ? (hbw_policy_t)final_policy : HBW_POLICY_PREFERRED;
}

EXPORTED int hbw_set_policy(hbw_policy_t policy)
{
    unsigned unset = 0;

    if (policy < HBW_POLICY_BIND || policy > HBW_POLICY_BIND_ALL)
        return EINVAL;
    return atomic_compare_exchange_strong(&final_policy, &unset, policy) ? 0 : EPERM;
}

EXPORTED int hbw_check_available(void)
{
    return memkind_check_available(&standin_kinds[KIND_HBW]) == MEMKIND_SUCCESS ? 0 : ENODEV;
}

static memkind_t choose_kind(hbw_pagesize_t page_size)
{
    hbw_set_policy(HBW_POLICY_PREFERRED);
    return &standin_kinds[hbw_policy_kind(hbw_get_policy(), page_size, hbw_check_available() != 0)];
}

EXPORTED void *hbw_malloc(size_t size)
{
    return memkind_malloc(choose_kind(HBW_PAGESIZE_4KB), size);
}

EXPORTED void *hbw_calloc(size_t count, size_t size)
{
    return memkind_calloc(choose_kind(HBW_PAGESIZE_4KB), count, size);
}

EXPORTED int hbw_posix_memalign_psize(void **result, size_t alignment, size_t size,
                                      hbw_pagesize_t page_size)
{
    if (!hbw_policy_allows(hbw_get_policy(), page_size, size))
        return EINVAL;
    return memkind_posix_memalign(choose_kind(page_size), result, alignment, size);
}

EXPORTED int hbw_posix_memalign(void **result, size_t alignment, size_t size)
{
    return hbw_posix_memalign_psize(result, alignment, size, HBW_PAGESIZE_4KB);
}

EXPORTED void *hbw_realloc(void *block, size_t size)
{
    return memkind_realloc(choose_kind(HBW_PAGESIZE_4KB), block, size);
}

EXPORTED void hbw_free(void *block)
{
    memkind_free(NULL, block);
}

EXPORTED size_t hbw_malloc_usable_size(void *block)
{
    return memkind_malloc_usable_size(NULL, block);
}

EXPORTED int hbw_verify_memory_region(void *start, size_t size, int flags)
{
    const size_t page = (size_t)getpagesize();
    const unsigned long hbw_nodes = binding_of(KIND_HBW_ALL, binding_home()).nodes;

    if (start == NULL || size == 0 || (flags & ~HBW_TOUCH_PAGES) != 0)
        return EINVAL;
    for (size_t at = 0; at < size; at += page - ((uintptr_t)start + at) % page) {
        volatile char *byte = (char *)start + at;
        void *its_page = (void *)((uintptr_t)byte & ~(page - 1));
        int node = -1;

        if (flags & HBW_TOUCH_PAGES)
            *byte = *byte;
        if (move_pages(0, 1, &its_page, NULL, &node, 0) != 0)
            return EFAULT;
        if (node < 0 || node >= BINDING_NODES_MAX || (hbw_nodes >> node & 1) == 0)
            return -1;
    }
    return 0;
}

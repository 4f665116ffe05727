/*
 * The wrappers of hbwmalloc. They choose the kind as memkind does and go on from there, because a
 * memkind linked with -Bsymbolic would not come back through our memkind_malloc.
 */
#include "harness/shim/core/heap.h"
#include "harness/shim/core/kind_heap.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <hbwmalloc.h>

EXPORTED int hbw_check_available(void)
{
    memkind_t hbw = kind_handle(KIND_HBW);

    return hbw != NULL && memkind_check_available(hbw) == MEMKIND_SUCCESS ? 0 : ENODEV;
}

static memkind_t choose_kind(hbw_pagesize_t page_size)
{
    enum { SMALL, HUGE, GIGANTIC, PAGE_SIZES, NO_HBW = 0 };
    static const enum kind by_policy[][PAGE_SIZES] = {
        [NO_HBW] = { KIND_DEFAULT, KIND_HUGETLB, KIND_GBTLB },
        [HBW_POLICY_BIND] = { KIND_HBW, KIND_HBW_HUGETLB, KIND_HBW_GBTLB },
        [HBW_POLICY_BIND_ALL] = { KIND_HBW_ALL, KIND_HBW_ALL_HUGETLB, KIND_HBW_GBTLB },
        [HBW_POLICY_INTERLEAVE] = { KIND_HBW_INTERLEAVE, KIND_HBW_HUGETLB, KIND_HBW_GBTLB },
        [HBW_POLICY_PREFERRED] = { KIND_HBW_PREFERRED, KIND_HBW_PREFERRED_HUGETLB,
                                   KIND_HBW_PREFERRED_GBTLB },
    };
    static _Atomic bool policy_fixed;
    const hbw_policy_t policy = NEXT(hbw_get_policy)();
    const bool gigantic = page_size == HBW_PAGESIZE_1GB || page_size == HBW_PAGESIZE_1GB_STRICT;
    const size_t pages = page_size == HBW_PAGESIZE_2MB ? HUGE : gigantic ? GIGANTIC : SMALL;

    /* The first allocation makes the policy final. */
    if (!policy_fixed) {
        NEXT(hbw_set_policy)(policy);
        policy_fixed = true;
    }
    if (policy == HBW_POLICY_PREFERRED && hbw_check_available() != 0)
        return kind_handle(by_policy[NO_HBW][pages]);
    return kind_handle(by_policy[policy][pages]);
}

EXPORTED void *hbw_malloc(size_t size)
{
    struct call call = KIND_CALL(size);

    return kind_malloc(&call, choose_kind(HBW_PAGESIZE_4KB));
}

EXPORTED void *hbw_calloc(size_t count, size_t size)
{
    struct call call = KIND_CALL(size_of_array(count, size));

    return kind_calloc(&call, choose_kind(HBW_PAGESIZE_4KB), count, size);
}

EXPORTED int hbw_posix_memalign(void **result, size_t alignment, size_t size)
{
    struct call call = KIND_CALL(size);

    return kind_memalign(&call, choose_kind(HBW_PAGESIZE_4KB), result, alignment);
}

EXPORTED int hbw_posix_memalign_psize(void **result, size_t alignment, size_t size,
                                      hbw_pagesize_t page_size)
{
    const size_t gibibyte = (size_t)1 << 30;
    struct call call = KIND_CALL(size);

    if (page_size == HBW_PAGESIZE_1GB_STRICT && size % gibibyte != 0)
        return EINVAL;
    if (page_size != HBW_PAGESIZE_4KB && NEXT(hbw_get_policy)() == HBW_POLICY_INTERLEAVE)
        return EINVAL;
    return kind_memalign(&call, choose_kind(page_size), result, alignment);
}

EXPORTED void *hbw_realloc(void *pointer, size_t size)
{
    struct call call = KIND_CALL(size);

    return kind_realloc(&call, pointer ? NULL : choose_kind(HBW_PAGESIZE_4KB), pointer);
}

EXPORTED void hbw_free(void *pointer)
{
    struct call call = KIND_CALL(0);

    kind_free(&call, NULL, pointer);
}

EXPORTED size_t hbw_malloc_usable_size(void *pointer)
{
    return memkind_malloc_usable_size(NULL, pointer);
}

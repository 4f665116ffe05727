/*
 * The wrappers of hbwmalloc. They choose the kind as memkind does and go on from there, because a
 * memkind linked with -Bsymbolic would not come back through our memkind_malloc.
 */
#include "harness/shim/core/hbw_policy.h"
#include "harness/shim/core/heap.h"
#include "harness/shim/core/kind_heap.h"
#include "harness/shim/core/shim.h"

#include <errno.h>

EXPORTED int hbw_check_available(void)
{
    memkind_t hbw = kind_handle(KIND_HBW);

    return hbw != NULL && memkind_check_available(hbw) == MEMKIND_SUCCESS ? 0 : ENODEV;
}

static memkind_t choose_kind(hbw_pagesize_t page_size)
{
    static _Atomic bool policy_fixed;
    const hbw_policy_t policy = NEXT(hbw_get_policy)();

    /* The first allocation makes the policy final. */
    if (!policy_fixed) {
        NEXT(hbw_set_policy)(policy);
        policy_fixed = true;
    }
    return kind_handle(hbw_policy_kind(
        policy, page_size, policy == HBW_POLICY_PREFERRED && hbw_check_available() != 0));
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
    struct call call = KIND_CALL(size);

    if (!hbw_policy_allows(NEXT(hbw_get_policy)(), page_size, size))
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

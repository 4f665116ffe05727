/* How hbwmalloc chooses a kind. The wrappers and the stand-in's own routines both go by it. */
#ifndef HARNESS_SHIM_CORE_HBW_POLICY_H
#define HARNESS_SHIM_CORE_HBW_POLICY_H

#include "harness/shared/points.h"
#include "harness/shim/standin/include/hbwmalloc.h"

/* `lacks_hbw` matters only to the policy that prefers it. */
static inline enum kind hbw_policy_kind(hbw_policy_t policy, hbw_pagesize_t page_size,
                                        bool lacks_hbw)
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
    const bool gigantic = page_size == HBW_PAGESIZE_1GB || page_size == HBW_PAGESIZE_1GB_STRICT;
    const size_t pages = page_size == HBW_PAGESIZE_2MB ? HUGE : gigantic ? GIGANTIC : SMALL;

    if (policy == HBW_POLICY_PREFERRED && lacks_hbw)
        return by_policy[NO_HBW][pages];
    return by_policy[policy][pages];
}

static inline bool hbw_policy_allows(hbw_policy_t policy, hbw_pagesize_t page_size, size_t size)
{
    const size_t gibibyte = (size_t)1 << 30;

    return (page_size != HBW_PAGESIZE_1GB_STRICT || size % gibibyte == 0) &&
           (page_size == HBW_PAGESIZE_4KB || policy != HBW_POLICY_INTERLEAVE);
}

#endif

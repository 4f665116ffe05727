/*
 * Cases ask for gigabytes on the understanding that untouched pages cost nothing. A subject may
 * lawfully fill or wipe its blocks, and would then exhaust the time limit or the machine.
 */
#include "harness/case/job/trial.h"

#include "harness/base/number.h"

#include <sys/resource.h>

#define SAMPLE_SIZE (64 * MIB)

static bool touches_its_blocks(void)
{
    const uintptr_t allocator = case_constant(ALLOCATOR_DEFAULT);
    const struct omp_api *api = case_calling("omp_alloc or omp_free of %zu bytes", SAMPLE_SIZE);
    struct rusage usage;

    trial.job->shim->enter();
    omp_request_try(api, alloc_request(SAMPLE_SIZE), allocator);
    trial.job->shim->leave();
    case_returned();
    return getrusage(RUSAGE_SELF, &usage) == 0 && (size_t)usage.ru_maxrss * KIB >= SAMPLE_SIZE;
}

static bool has_to_refuse(const struct allocator *allocator, size_t size)
{
    const uintptr_t fallback = traits_value(&allocator->traits, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB);

    return traits_value(&allocator->traits, KEY_POOL_SIZE, SIZE_MAX) < size &&
           (fallback == VALUE_NULL_FB || fallback == VALUE_ABORT_FB);
}

void gigabytes_require_harmless(const struct allocator *allocator, size_t size, size_t alignment)
{
    static enum { UNKNOWN, TOUCHES, LEAVES_ALONE } habit;
    const bool is_huge = size >= GIB || alignment >= GIB || case_alignment_of(allocator) >= GIB;

    if (!is_huge || has_to_refuse(allocator, size) || case_under_valgrind())
        return;
    if (trial.job->has_shadow)
        case_skip("under a sanitizer, gigabytes would take real memory");
    if (habit == UNKNOWN)
        habit = touches_its_blocks() ? TOUCHES : LEAVES_ALONE;
    if (habit == TOUCHES)
        case_skip("the subject writes to its blocks, so gigabytes would take real memory");
}

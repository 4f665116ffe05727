#include "harness/omp/request.h"

const enum routine request_routines[] = { ROUTINE_ALLOC, ROUTINE_ALIGNED_ALLOC, ROUTINE_CALLOC,
                                          ROUTINE_ALIGNED_CALLOC, ROUTINE_REALLOC };

size_t omp_request_bytes(const struct omp_request *request)
{
    size_t bytes = request->size;

    if (routine_zeroes(request->routine) &&
        __builtin_mul_overflow(request->count, request->size, &bytes))
        return SIZE_MAX;
    return bytes;
}

void *omp_request_make(const struct omp_api *api, const struct omp_request *request,
                       uintptr_t allocator, void *old_block, uintptr_t old_allocator)
{
    switch (request->routine) {
    case ROUTINE_ALIGNED_ALLOC:
        return api->omp_aligned_alloc(request->alignment, request->size, allocator);
    case ROUTINE_CALLOC:
        return api->omp_calloc(request->count, request->size, allocator);
    case ROUTINE_ALIGNED_CALLOC:
        return api->omp_aligned_calloc(request->alignment, request->count, request->size,
                                       allocator);
    case ROUTINE_REALLOC:
        return api->omp_realloc(old_block, request->size, allocator, old_allocator);
    default:
        return api->omp_alloc(request->size, allocator);
    }
}

uintptr_t omp_request_try(const struct omp_api *api, struct omp_request request,
                          uintptr_t allocator)
{
    void *block =
        omp_request_make(api, &request, allocator, NULL, api->profile.value[ALLOCATOR_NULL]);
    const uintptr_t address = (uintptr_t)block;

    if (block != NULL)
        api->omp_free(block, allocator);
    return address;
}

/* One call of a routine that hands out a block, apart from the handles that it names. */
#ifndef HARNESS_OMP_REQUEST_H
#define HARNESS_OMP_REQUEST_H

#include "harness/omp/api.h"

struct omp_request {
    enum routine routine;
    size_t alignment; /* For the aligned routines. */
    size_t count;     /* For the zeroing routines. */
    size_t size;      /* Of the block, or of one element. */
};

enum { REQUEST_ROUTINE_COUNT = 5 };

/* omp_alloc comes first, and omp_realloc last. */
extern const enum routine request_routines[REQUEST_ROUTINE_COUNT];

static inline bool routine_is_aligned(enum routine routine)
{
    return routine == ROUTINE_ALIGNED_ALLOC || routine == ROUTINE_ALIGNED_CALLOC;
}

static inline bool routine_zeroes(enum routine routine)
{
    return routine == ROUTINE_CALLOC || routine == ROUTINE_ALIGNED_CALLOC;
}

static inline struct omp_request alloc_request(size_t size)
{
    return (struct omp_request){ .routine = ROUTINE_ALLOC, .size = size };
}

/* The bytes that it asks for; SIZE_MAX if that overflows. */
size_t omp_request_bytes(const struct omp_request *request);

/* Makes the call. Only omp_realloc takes the last two arguments. */
void *omp_request_make(const struct omp_api *api, const struct omp_request *request,
                       uintptr_t allocator, void *old_block, uintptr_t old_allocator);

/* Makes the call and frees the block at once. Returns the address that it had, or 0. */
uintptr_t omp_request_try(const struct omp_api *api, struct omp_request request,
                          uintptr_t allocator);

#endif

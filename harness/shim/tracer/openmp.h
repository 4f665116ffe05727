/* An OpenMP call as the tracer sees it, and the wrappers that allocate no block. */
#ifndef HARNESS_SHIM_TRACER_OPENMP_H
#define HARNESS_SHIM_TRACER_OPENMP_H

#include "harness/omp/api.h"
#include "harness/shim/core/call.h"

/* Every call with SOURCE_OPENMP that obtains memory is the first member of one of these. */
struct openmp_call {
    struct call call;
    const char *routine;
    bool by_compiler; /* For a directive or a clause: the program has no result to check. */
};

uintptr_t omp_init_allocator(uintptr_t space, int count, const struct raw_trait traits[]);
void omp_destroy_allocator(uintptr_t allocator);
void omp_set_default_allocator(uintptr_t allocator);
uintptr_t omp_get_default_allocator(void);

/* Fortran passes arguments by address. */
uintptr_t omp_init_allocator_(const uintptr_t *space, const int32_t *count,
                              const struct raw_trait traits[]);
uintptr_t omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                                const struct raw_trait traits[]);
void omp_destroy_allocator_(const uintptr_t *allocator);
void omp_set_default_allocator_(const uintptr_t *allocator);
uintptr_t omp_get_default_allocator_(void);

#endif

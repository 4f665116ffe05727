/* The OpenMP routines that the tracer stands in front of. */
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

void *omp_alloc(size_t size, uintptr_t allocator);
void *omp_aligned_alloc(size_t alignment, size_t size, uintptr_t allocator);
void *omp_calloc(size_t count, size_t size, uintptr_t allocator);
void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, uintptr_t allocator);
void *omp_realloc(void *pointer, size_t size, uintptr_t allocator, uintptr_t old_allocator);
void omp_free(void *pointer, uintptr_t allocator);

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

void *GOMP_alloc(size_t alignment, size_t size, uintptr_t allocator);
void GOMP_free(void *pointer, uintptr_t allocator);

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__kmpc_alloc(int thread, size_t size, uintptr_t allocator);
void *__kmpc_aligned_alloc(int thread, size_t alignment, size_t size, uintptr_t allocator);
void *__kmpc_calloc(int thread, size_t count, size_t size, uintptr_t allocator);
void *__kmpc_realloc(int thread, void *pointer, size_t size, uintptr_t allocator,
                     uintptr_t old_allocator);
void __kmpc_free(int thread, void *pointer, uintptr_t allocator);
/* NOLINTEND(bugprone-reserved-identifier) */

#endif

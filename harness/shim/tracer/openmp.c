/*
 * Passes the OpenMP allocator routines on to the first runtime that has them. Those that allocate
 * nothing are here too: symbol versions would otherwise tie them to the runtime that the program
 * was linked with, while the rest went to the one that --subject put in front of it.
 */
#include "harness/shim/tracer/openmp.h"

#include "harness/shim/core/heap.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/allocators.h"
#include "harness/shim/tracer/requests.h"

/* For the body of a wrapper, which has an `allocator`. */
#define OPENMP_CALL(name, bytes, for_clause)                                       \
    struct openmp_call request = { .call = CALL(SOURCE_OPENMP, POINT_NONE, bytes), \
                                   .routine = #name,                               \
                                   .by_compiler = (for_clause) };                  \
    request.call.allocator = allocator;                                            \
    shim_start();                                                                  \
    __typeof__(&(name)) real = NEXT(name)

#define OBTAINING(name, for_clause, bytes, parameters, arguments)                       \
    EXPORTED void *name parameters;                                                     \
    void *name parameters                                                               \
    {                                                                                   \
        OPENMP_CALL(name, bytes, for_clause);                                           \
        return obtain_end(&request.call,                                                \
                          obtain_begin(&request.call) && real ? real arguments : NULL); \
    }

#define RESIZING(name, for_clause, parameters, arguments)                                        \
    EXPORTED void *name parameters;                                                              \
    void *name parameters                                                                        \
    {                                                                                            \
        OPENMP_CALL(name, size, for_clause);                                                     \
        return resize_end(&request.call,                                                         \
                          resize_begin(&request.call, pointer) && real ? real arguments : NULL); \
    }

#define RELEASING(name, for_clause, parameters, arguments)         \
    EXPORTED void name parameters;                                 \
    void name parameters                                           \
    {                                                              \
        OPENMP_CALL(name, 0, for_clause);                          \
        if (pointer == NULL)                                       \
            return;                                                \
        if (release_begin(&request.call, pointer) && real != NULL) \
            real arguments;                                        \
        release_end(&request.call);                                \
    }

OBTAINING(omp_alloc, false, size, (size_t size, uintptr_t allocator), (size, allocator))
OBTAINING(omp_aligned_alloc, false, size, (size_t alignment, size_t size, uintptr_t allocator),
          (alignment, size, allocator))
OBTAINING(omp_calloc, false, size_of_array(count, size),
          (size_t count, size_t size, uintptr_t allocator), (count, size, allocator))
OBTAINING(omp_aligned_calloc, false, size_of_array(count, size),
          (size_t alignment, size_t count, size_t size, uintptr_t allocator),
          (alignment, count, size, allocator))
RESIZING(omp_realloc, false,
         (void *pointer, size_t size, uintptr_t allocator, uintptr_t old_allocator),
         (pointer, size, allocator, old_allocator))
RELEASING(omp_free, false, (void *pointer, uintptr_t allocator), (pointer, allocator))

OBTAINING(GOMP_alloc, true, size, (size_t alignment, size_t size, uintptr_t allocator),
          (alignment, size, allocator))
RELEASING(GOMP_free, true, (void *pointer, uintptr_t allocator), (pointer, allocator))

/* NOLINTBEGIN(bugprone-reserved-identifier) */
OBTAINING(__kmpc_alloc, true, size, (int thread, size_t size, uintptr_t allocator),
          (thread, size, allocator))
OBTAINING(__kmpc_aligned_alloc, true, size,
          (int thread, size_t alignment, size_t size, uintptr_t allocator),
          (thread, alignment, size, allocator))
OBTAINING(__kmpc_calloc, true, size_of_array(count, size),
          (int thread, size_t count, size_t size, uintptr_t allocator),
          (thread, count, size, allocator))
RESIZING(__kmpc_realloc, true,
         (int thread, void *pointer, size_t size, uintptr_t allocator, uintptr_t old_allocator),
         (thread, pointer, size, allocator, old_allocator))
RELEASING(__kmpc_free, true, (int thread, void *pointer, uintptr_t allocator),
          (thread, pointer, allocator))
/* NOLINTEND(bugprone-reserved-identifier) */

static uintptr_t init_allocator(uintptr_t space, int count, const struct raw_trait traits[],
                                const void *caller)
{
    shim_start();

    __typeof__(&omp_init_allocator) real = NEXT(omp_init_allocator);
    uintptr_t handle = real == NULL ? 0 : real(space, count, traits);

    requests_note_allocator(handle, space, count, traits, caller);
    return handle;
}

EXPORTED uintptr_t omp_init_allocator(uintptr_t space, int count, const struct raw_trait traits[])
{
    return init_allocator(space, count, traits, __builtin_return_address(0));
}

EXPORTED uintptr_t omp_init_allocator_(const uintptr_t *space, const int32_t *count,
                                       const struct raw_trait traits[])
{
    return init_allocator(*space, *count, traits, __builtin_return_address(0));
}

EXPORTED uintptr_t omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                                         const struct raw_trait traits[])
{
    return init_allocator(*space, (int)*count, traits, __builtin_return_address(0));
}

EXPORTED void omp_destroy_allocator(uintptr_t allocator)
{
    __typeof__(&omp_destroy_allocator) real = NEXT(omp_destroy_allocator);

    allocator_forget(allocator);
    if (real != NULL)
        real(allocator);
}

EXPORTED void omp_destroy_allocator_(const uintptr_t *allocator)
{
    omp_destroy_allocator(*allocator);
}

EXPORTED void omp_set_default_allocator(uintptr_t allocator)
{
    __typeof__(&omp_set_default_allocator) real = NEXT(omp_set_default_allocator);

    if (real != NULL)
        real(allocator);
}

EXPORTED void omp_set_default_allocator_(const uintptr_t *allocator)
{
    omp_set_default_allocator(*allocator);
}

EXPORTED uintptr_t omp_get_default_allocator(void)
{
    __typeof__(&omp_get_default_allocator) real = NEXT(omp_get_default_allocator);

    return real == NULL ? 0 : real();
}

EXPORTED uintptr_t omp_get_default_allocator_(void)
{
    return omp_get_default_allocator();
}

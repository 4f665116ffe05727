/*
 * Passes the OpenMP allocator routines on to the first runtime that has them. Those that allocate
 * nothing are here too: symbol versions would otherwise tie them to the runtime that the program
 * was linked with, while the rest went to the one that --subject put in front of it.
 */
#include "harness/shim/tracer/openmp.h"

#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/allocators.h"
#include "harness/shim/tracer/requests.h"

/* Only for the body of an exported wrapper. */
#define OPENMP_CALL(name, bytes, handle, for_clause)                               \
    struct openmp_call request = { .call = CALL(SOURCE_OPENMP, POINT_NONE, bytes), \
                                   .routine = #name,                               \
                                   .by_compiler = (for_clause) };                  \
    request.call.allocator = (handle);                                             \
    shim_start();                                                                  \
    __typeof__(&(name)) real = NEXT(name)

#define OBTAIN(...) \
    obtain_end(&request.call, obtain_begin(&request.call) && real ? real(__VA_ARGS__) : NULL)

#define RESIZE(pointer, ...)  \
    resize_end(&request.call, \
               resize_begin(&request.call, pointer) && real ? real(__VA_ARGS__) : NULL)

#define RELEASE(pointer, ...)                                      \
    do {                                                           \
        if ((pointer) == NULL)                                     \
            break;                                                 \
        if (release_begin(&request.call, pointer) && real != NULL) \
            real(__VA_ARGS__);                                     \
        release_end(&request.call);                                \
    } while (0)

static size_t product(size_t count, size_t size)
{
    size_t bytes;

    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

EXPORTED void *omp_alloc(size_t size, uintptr_t allocator)
{
    OPENMP_CALL(omp_alloc, size, allocator, false);
    return OBTAIN(size, allocator);
}

EXPORTED void *omp_aligned_alloc(size_t alignment, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(omp_aligned_alloc, size, allocator, false);
    return OBTAIN(alignment, size, allocator);
}

EXPORTED void *omp_calloc(size_t count, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(omp_calloc, product(count, size), allocator, false);
    return OBTAIN(count, size, allocator);
}

EXPORTED void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(omp_aligned_calloc, product(count, size), allocator, false);
    return OBTAIN(alignment, count, size, allocator);
}

EXPORTED void *omp_realloc(void *pointer, size_t size, uintptr_t allocator, uintptr_t old_allocator)
{
    OPENMP_CALL(omp_realloc, size, allocator, false);
    return RESIZE(pointer, pointer, size, allocator, old_allocator);
}

EXPORTED void omp_free(void *pointer, uintptr_t allocator)
{
    OPENMP_CALL(omp_free, 0, allocator, false);
    RELEASE(pointer, pointer, allocator);
}

EXPORTED void *GOMP_alloc(size_t alignment, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(GOMP_alloc, size, allocator, true);
    return OBTAIN(alignment, size, allocator);
}

EXPORTED void GOMP_free(void *pointer, uintptr_t allocator)
{
    OPENMP_CALL(GOMP_free, 0, allocator, true);
    RELEASE(pointer, pointer, allocator);
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED void *__kmpc_alloc(int thread, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(__kmpc_alloc, size, allocator, true);
    return OBTAIN(thread, size, allocator);
}

EXPORTED void *__kmpc_aligned_alloc(int thread, size_t alignment, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(__kmpc_aligned_alloc, size, allocator, true);
    return OBTAIN(thread, alignment, size, allocator);
}

EXPORTED void *__kmpc_calloc(int thread, size_t count, size_t size, uintptr_t allocator)
{
    OPENMP_CALL(__kmpc_calloc, product(count, size), allocator, true);
    return OBTAIN(thread, count, size, allocator);
}

EXPORTED void *__kmpc_realloc(int thread, void *pointer, size_t size, uintptr_t allocator,
                              uintptr_t old_allocator)
{
    OPENMP_CALL(__kmpc_realloc, size, allocator, true);
    return RESIZE(pointer, thread, pointer, size, allocator, old_allocator);
}

EXPORTED void __kmpc_free(int thread, void *pointer, uintptr_t allocator)
{
    OPENMP_CALL(__kmpc_free, 0, allocator, true);
    RELEASE(pointer, thread, pointer, allocator);
}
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

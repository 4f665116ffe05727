/* What the allocator's unit tests share. Each test begins with one of the load functions. */
#ifndef SUITES_SELF_ALLOCATOR_FIXTURE_H
#define SUITES_SELF_ALLOCATOR_FIXTURE_H

#include "allocator/entry/entry.h"
#include "suites/self/allocator/simulated/machine.h"
#include "suites/self/unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off
#define REFERENCE_ROUTINES(X) \
    X(omp_init_allocator) X(omp_destroy_allocator) X(omp_set_default_allocator) \
    X(omp_get_default_allocator) X(omp_alloc) X(omp_aligned_alloc) X(omp_calloc) \
    X(omp_aligned_calloc) X(omp_realloc) X(omp_free) X(omp_get_device_memspace) \
    X(omp_get_device_and_host_memspace) X(omp_get_devices_memspace) \
    X(omp_get_devices_and_host_memspace) X(omp_get_devices_all_memspace) \
    X(omp_get_device_allocator) X(omp_get_device_and_host_allocator) \
    X(omp_get_devices_allocator) X(omp_get_devices_and_host_allocator) \
    X(omp_get_devices_all_allocator) X(omp_get_memspace_num_resources) \
    X(omp_get_memspace_pagesize) X(omp_get_submemspace) X(omp_init_mempartitioner) \
    X(omp_destroy_mempartitioner) X(omp_init_mempartition) X(omp_destroy_mempartition) \
    X(omp_mempartition_set_part) X(omp_mempartition_get_user_data) X(GOMP_alloc) X(GOMP_free) \
    X(__kmpc_alloc) X(__kmpc_aligned_alloc) X(__kmpc_calloc) X(__kmpc_realloc) X(__kmpc_free) \
    X(__kmpc_init_allocator) X(__kmpc_destroy_allocator) X(omp_init_allocator_) \
    X(omp_init_allocator_8_) X(omp_destroy_allocator_) X(omp_set_default_allocator_) \
    X(omp_get_default_allocator_)
// clang-format on

#define AS_POINTER(name) __typeof__(name) *name;
extern struct reference {
    REFERENCE_ROUTINES(AS_POINTER)
} ref;

extern struct machine *machine;
extern struct host *host;
extern size_t page;

/* Node 0 is ordinary memory, 1 is high-bandwidth and 2 large-capacity, all with ample room. */
void load_reference(void);
void load_reference_with_host(void);
void load_reference_without_memkind(void);

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TOO_MUCH ((size_t)1 << 60)

/* CREATE(space, { key, value }, ...) */
#define CREATE(space, ...)                                                            \
    ref.omp_init_allocator(space, (int)COUNT(((struct alloctrait[]){ __VA_ARGS__ })), \
                           (struct alloctrait[]){ __VA_ARGS__ })
// clang-format off
#define NULL_FB { ATK_FALLBACK, ATV_NULL_FB }
#define ABORT_FB { ATK_FALLBACK, ATV_ABORT_FB }
#define FALLS_TO(other) { ATK_FALLBACK, ATV_ALLOCATOR_FB }, { ATK_FB_DATA, other }
// clang-format on

/* A pool of this size on the default space, with null_fb. */
allocator_handle pool_of(size_t size);

/* Whether the allocator gives a block of this size, which is then freed. */
bool serves(allocator_handle allocator, size_t size);

/* Whether this is the largest request that it serves. */
bool has_room(allocator_handle allocator, size_t size);

/* The kind that a small request is served from, or "none". */
const char *kind_serving(allocator_handle allocator);

bool is_aligned(const void *block, size_t alignment);
bool is_filled(const void *block, size_t size, unsigned char byte);

/* What the library wrote to standard error since the last call of either. */
bool said(const char *words);
bool said_nothing(void);

/* Runs the statement in a child, which must abort with these words. */
#define ASSERT_STOPS(statement, words) \
    do {                               \
        if (fork() == 0) {             \
            statement;                 \
            _exit(EXIT_SUCCESS);       \
        }                              \
        CU_ASSERT(child_aborted());    \
        CU_ASSERT(said(words));        \
    } while (0)
bool child_aborted(void);

void on_other_thread(void *(*body)(void *), void *argument);

#endif

/*
 * The OpenMP allocator interface of a subject, bound at run time.
 * Nothing here comes from an omp.h, because its numbers differ between runtimes.
 */
#ifndef HARNESS_OMP_API_H
#define HARNESS_OMP_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum spec_level { SPEC_5_0 = 50, SPEC_5_1 = 51, SPEC_5_2 = 52, SPEC_6_0 = 60 };

const char *spec_level_name(enum spec_level level);
bool spec_level_parse(const char *name, enum spec_level *level);

/* The standard's named constants: X(OUR_NAME, its name, the number that most runtimes use). */
#define OMP_SPACES(X)                              \
    X(SPACE_DEFAULT, omp_default_mem_space, 0)     \
    X(SPACE_LARGE_CAP, omp_large_cap_mem_space, 1) \
    X(SPACE_CONST, omp_const_mem_space, 2)         \
    X(SPACE_HIGH_BW, omp_high_bw_mem_space, 3)     \
    X(SPACE_LOW_LAT, omp_low_lat_mem_space, 4)     \
    X(SPACE_NULL, omp_null_mem_space, 0)

#define OMP_ALLOCATORS(X)                              \
    X(ALLOCATOR_NULL, omp_null_allocator, 0)           \
    X(ALLOCATOR_DEFAULT, omp_default_mem_alloc, 1)     \
    X(ALLOCATOR_LARGE_CAP, omp_large_cap_mem_alloc, 2) \
    X(ALLOCATOR_CONST, omp_const_mem_alloc, 3)         \
    X(ALLOCATOR_HIGH_BW, omp_high_bw_mem_alloc, 4)     \
    X(ALLOCATOR_LOW_LAT, omp_low_lat_mem_alloc, 5)     \
    X(ALLOCATOR_CGROUP, omp_cgroup_mem_alloc, 6)       \
    X(ALLOCATOR_PTEAM, omp_pteam_mem_alloc, 7)         \
    X(ALLOCATOR_THREAD, omp_thread_mem_alloc, 8)

#define OMP_TRAIT_KEYS(X)                                 \
    X(KEY_SYNC_HINT, omp_atk_sync_hint, 1)                \
    X(KEY_ALIGNMENT, omp_atk_alignment, 2)                \
    X(KEY_ACCESS, omp_atk_access, 3)                      \
    X(KEY_POOL_SIZE, omp_atk_pool_size, 4)                \
    X(KEY_FALLBACK, omp_atk_fallback, 5)                  \
    X(KEY_FB_DATA, omp_atk_fb_data, 6)                    \
    X(KEY_PINNED, omp_atk_pinned, 7)                      \
    X(KEY_PARTITION, omp_atk_partition, 8)                \
    X(KEY_PIN_DEVICE, omp_atk_pin_device, 9)              \
    X(KEY_PREFERRED_DEVICE, omp_atk_preferred_device, 10) \
    X(KEY_TARGET_ACCESS, omp_atk_target_access, 12)       \
    X(KEY_ATOMIC_SCOPE, omp_atk_atomic_scope, 13)         \
    X(KEY_PART_SIZE, omp_atk_part_size, 14)               \
    X(KEY_PARTITIONER, omp_atk_partitioner, 15)           \
    X(KEY_PARTITIONER_ARG, omp_atk_partitioner_arg, 16)

#define OMP_TRAIT_VALUES(X)                             \
    X(VALUE_DEFAULT, omp_atv_default, UINTPTR_MAX)      \
    X(VALUE_FALSE, omp_atv_false, 0)                    \
    X(VALUE_TRUE, omp_atv_true, 1)                      \
    X(VALUE_CONTENDED, omp_atv_contended, 3)            \
    X(VALUE_UNCONTENDED, omp_atv_uncontended, 4)        \
    X(VALUE_SERIALIZED, omp_atv_serialized, 5)          \
    X(VALUE_PRIVATE, omp_atv_private, 6)                \
    X(VALUE_ALL, omp_atv_all, 7)                        \
    X(VALUE_THREAD, omp_atv_thread, 8)                  \
    X(VALUE_PTEAM, omp_atv_pteam, 9)                    \
    X(VALUE_CGROUP, omp_atv_cgroup, 10)                 \
    X(VALUE_DEFAULT_MEM_FB, omp_atv_default_mem_fb, 11) \
    X(VALUE_NULL_FB, omp_atv_null_fb, 12)               \
    X(VALUE_ABORT_FB, omp_atv_abort_fb, 13)             \
    X(VALUE_ALLOCATOR_FB, omp_atv_allocator_fb, 14)     \
    X(VALUE_ENVIRONMENT, omp_atv_environment, 15)       \
    X(VALUE_NEAREST, omp_atv_nearest, 16)               \
    X(VALUE_BLOCKED, omp_atv_blocked, 17)               \
    X(VALUE_INTERLEAVED, omp_atv_interleaved, 18)       \
    X(VALUE_DEVICE, omp_atv_device, 7)                  \
    X(VALUE_SINGLE, omp_atv_single, 20)                 \
    X(VALUE_MULTIPLE, omp_atv_multiple, 21)             \
    X(VALUE_MEMSPACE, omp_atv_memspace, 22)             \
    X(VALUE_PARTITIONER, omp_atv_partitioner, 23)

#define OMP_LIFETIMES(X)                                 \
    X(LIFETIME_STATIC, omp_static_mempartition, 1)       \
    X(LIFETIME_ALLOCATOR, omp_allocator_mempartition, 2) \
    X(LIFETIME_DYNAMIC, omp_dynamic_mempartition, 3)

#define OMP_CONSTANTS(X) \
    OMP_SPACES(X) OMP_ALLOCATORS(X) OMP_TRAIT_KEYS(X) OMP_TRAIT_VALUES(X) OMP_LIFETIMES(X)

#define AS_ENUMERATOR(ours, ...) ours,
enum constant { OMP_CONSTANTS(AS_ENUMERATOR) CONSTANT_COUNT };

/* "omp_atv_null_fb" */
const char *constant_name(enum constant constant);

/* One subject's numbers. A 6.0 constant is defined only if the subject's header would have it. */
struct profile {
    uintptr_t value[CONSTANT_COUNT];
    bool defined[CONSTANT_COUNT];
};

/* omp_alloctrait_t */
struct raw_trait {
    int key;
    uintptr_t value;
};

/* The 6.0 partition objects are opaque and of no stated size: give them this much room. */
struct opaque_object {
    _Alignas(max_align_t) unsigned char bytes[1024];
};
typedef void partition_compute(uintptr_t space, size_t size, uintptr_t argument,
                               struct opaque_object *partition);
typedef void partition_release(struct opaque_object *partition);

/* X(OUR_NAME, its name, since, result, parameters) */
// clang-format off
#define OMP_ROUTINES(X) \
    X(ROUTINE_INIT_ALLOCATOR, omp_init_allocator, SPEC_5_0, uintptr_t, (uintptr_t, int, const struct raw_trait *)) \
    X(ROUTINE_DESTROY_ALLOCATOR, omp_destroy_allocator, SPEC_5_0, void, (uintptr_t)) \
    X(ROUTINE_SET_DEFAULT, omp_set_default_allocator, SPEC_5_0, void, (uintptr_t)) \
    X(ROUTINE_GET_DEFAULT, omp_get_default_allocator, SPEC_5_0, uintptr_t, (void)) \
    X(ROUTINE_ALLOC, omp_alloc, SPEC_5_0, void *, (size_t, uintptr_t)) \
    X(ROUTINE_FREE, omp_free, SPEC_5_0, void, (void *, uintptr_t)) \
    X(ROUTINE_ALIGNED_ALLOC, omp_aligned_alloc, SPEC_5_1, void *, (size_t, size_t, uintptr_t)) \
    X(ROUTINE_CALLOC, omp_calloc, SPEC_5_1, void *, (size_t, size_t, uintptr_t)) \
    X(ROUTINE_ALIGNED_CALLOC, omp_aligned_calloc, SPEC_5_1, void *, (size_t, size_t, size_t, uintptr_t)) \
    X(ROUTINE_REALLOC, omp_realloc, SPEC_5_1, void *, (void *, size_t, uintptr_t, uintptr_t)) \
    X(ROUTINE_DEVICE_MEMSPACE, omp_get_device_memspace, SPEC_6_0, uintptr_t, (int, uintptr_t)) \
    X(ROUTINE_DEVICE_AND_HOST_MEMSPACE, omp_get_device_and_host_memspace, SPEC_6_0, uintptr_t, (int, uintptr_t)) \
    X(ROUTINE_DEVICES_MEMSPACE, omp_get_devices_memspace, SPEC_6_0, uintptr_t, (int, const int *, uintptr_t)) \
    X(ROUTINE_DEVICES_AND_HOST_MEMSPACE, omp_get_devices_and_host_memspace, SPEC_6_0, uintptr_t, (int, const int *, uintptr_t)) \
    X(ROUTINE_DEVICES_ALL_MEMSPACE, omp_get_devices_all_memspace, SPEC_6_0, uintptr_t, (uintptr_t)) \
    X(ROUTINE_DEVICE_ALLOCATOR, omp_get_device_allocator, SPEC_6_0, uintptr_t, (int, uintptr_t)) \
    X(ROUTINE_DEVICE_AND_HOST_ALLOCATOR, omp_get_device_and_host_allocator, SPEC_6_0, uintptr_t, (int, uintptr_t)) \
    X(ROUTINE_DEVICES_ALLOCATOR, omp_get_devices_allocator, SPEC_6_0, uintptr_t, (int, const int *, uintptr_t)) \
    X(ROUTINE_DEVICES_AND_HOST_ALLOCATOR, omp_get_devices_and_host_allocator, SPEC_6_0, uintptr_t, (int, const int *, uintptr_t)) \
    X(ROUTINE_DEVICES_ALL_ALLOCATOR, omp_get_devices_all_allocator, SPEC_6_0, uintptr_t, (uintptr_t)) \
    X(ROUTINE_NUM_RESOURCES, omp_get_memspace_num_resources, SPEC_6_0, int, (uintptr_t)) \
    X(ROUTINE_PAGESIZE, omp_get_memspace_pagesize, SPEC_6_0, size_t, (uintptr_t)) \
    X(ROUTINE_SUBMEMSPACE, omp_get_submemspace, SPEC_6_0, uintptr_t, (uintptr_t, int, const int *)) \
    X(ROUTINE_INIT_PARTITIONER, omp_init_mempartitioner, SPEC_6_0, void, (struct opaque_object *, int, partition_compute *, partition_release *)) \
    X(ROUTINE_DESTROY_PARTITIONER, omp_destroy_mempartitioner, SPEC_6_0, void, (const struct opaque_object *)) \
    X(ROUTINE_INIT_PARTITION, omp_init_mempartition, SPEC_6_0, void, (struct opaque_object *, size_t, const void *)) \
    X(ROUTINE_DESTROY_PARTITION, omp_destroy_mempartition, SPEC_6_0, void, (const struct opaque_object *)) \
    X(ROUTINE_SET_PART, omp_mempartition_set_part, SPEC_6_0, int, (struct opaque_object *, size_t, int, size_t)) \
    X(ROUTINE_GET_USER_DATA, omp_mempartition_get_user_data, SPEC_6_0, void *, (const struct opaque_object *))

/* What teams and tasks are made with. They come from the subject, or else from its host. */
#define OMP_SUPPORT(X) \
    X(GOMP_parallel, void, (void (*)(void *), void *, unsigned, unsigned)) \
    X(GOMP_barrier, void, (void)) \
    X(GOMP_task, void, (void (*)(void *), void *, void (*)(void *, void *), long, long, bool, unsigned, void **, int, void *)) \
    X(__kmpc_global_thread_num, int, (void *)) \
    X(__kmpc_push_num_threads, void, (void *, int, int)) \
    X(__kmpc_fork_call, void, (void *, int, void (*)(int *, int *, void *), ...)) \
    X(__kmpc_barrier, void, (void *, int)) \
    X(omp_get_thread_num, int, (void)) \
    X(omp_get_num_threads, int, (void)) \
    X(omp_get_max_threads, int, (void)) \
    X(omp_set_max_active_levels, void, (int)) \
    X(omp_pause_resource, int, (int, int)) \
    X(omp_get_num_devices, int, (void)) \
    X(omp_get_initial_device, int, (void))
// clang-format on

enum routine { OMP_ROUTINES(AS_ENUMERATOR) ROUTINE_COUNT };

const char *routine_name(enum routine routine);
enum spec_level routine_since(enum routine routine);

/* A routine that the subject lacks, or that is newer than --spec, is NULL. */
struct omp_api {
    struct profile profile;
    enum spec_level level;
    unsigned claim; /* The _OPENMP that it reports of itself, as 201811; or 0. */
    bool has[ROUTINE_COUNT];
    /* Team members may share a kernel thread, so they can only wait in api_barrier. */
    bool has_user_threads;

    /* Its pools keep a reserve, or refuse sizes below ones that they serve. Both are lawful. */
    bool pools_promise_no_room;
    bool keeps_a_quarantine; /* Of freed blocks, and one so large that it would pass for a leak. */
    const char *path;
    void *library; /* From dlopen. */
#define AS_ROUTINE_FIELD(ours, name, since, result, parameters) result(*name) parameters;
#define AS_SUPPORT_FIELD(name, result, parameters) result(*name) parameters;
    OMP_ROUTINES(AS_ROUTINE_FIELD)
    OMP_SUPPORT(AS_SUPPORT_FIELD)
};

bool api_has_teams(const struct omp_api *api);

/* Runs body on a team of at most `threads`, the caller being thread 0. Needs api_has_teams. */
void api_parallel(const struct omp_api *api, unsigned threads, void (*body)(void *),
                  void *argument);

/* Does nothing if the subject has no barrier: callers order their threads themselves. */
void api_barrier(const struct omp_api *api);
bool api_has_barrier(const struct omp_api *api);

#endif

/*
 * What libompact-ref offers beyond <omp.h>: two traits of its own, and the parts of OpenMP 6.0
 * that the headers of GCC and LLVM lack. For C and C++.
 */
#ifndef OMPACT_REF_H
#define OMPACT_REF_H

#include <omp.h>
#include <stddef.h>

/* omp_atv_true takes blocks from memkind's HUGETLB kinds. */
#define ompact_atk_huge_pages ((omp_alloctrait_key_t)1001)

/* What happens when high-bandwidth or large-capacity memory is full. */
#define ompact_atk_placement ((omp_alloctrait_key_t)1002)
#define ompact_atv_verified 1001  /* The default. Blocks are committed at once, or fall back. */
#define ompact_atv_preferred 1002 /* Pages spill into other memory when they are first touched. */
#define ompact_atv_bound 1003     /* The kernel kills the process when they are first touched. */

/* These are macros so that they can follow a header which has some of them as enumerators. */
#define omp_null_mem_space ((omp_memspace_handle_t)0)
#define omp_atk_pin_device ((omp_alloctrait_key_t)9)
#define omp_atk_preferred_device ((omp_alloctrait_key_t)10)
#define omp_atk_target_access ((omp_alloctrait_key_t)12)
#define omp_atk_atomic_scope ((omp_alloctrait_key_t)13)
#define omp_atk_part_size ((omp_alloctrait_key_t)14)
#define omp_atk_partitioner ((omp_alloctrait_key_t)15)
#define omp_atk_partitioner_arg ((omp_alloctrait_key_t)16)
#define omp_atv_device 7
#define omp_atv_single 20
#define omp_atv_multiple 21
#define omp_atv_memspace 22
#define omp_atv_partitioner 23

#ifdef __cplusplus
extern "C" {
#endif

omp_memspace_handle_t omp_get_device_memspace(int dev, omp_memspace_handle_t memspace);
omp_memspace_handle_t omp_get_device_and_host_memspace(int dev, omp_memspace_handle_t memspace);
omp_memspace_handle_t omp_get_devices_memspace(int ndevs, const int *devs,
                                               omp_memspace_handle_t memspace);
omp_memspace_handle_t omp_get_devices_and_host_memspace(int ndevs, const int *devs,
                                                        omp_memspace_handle_t memspace);
omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t memspace);

omp_allocator_handle_t omp_get_device_allocator(int dev, omp_memspace_handle_t memspace);
omp_allocator_handle_t omp_get_device_and_host_allocator(int dev, omp_memspace_handle_t memspace);
omp_allocator_handle_t omp_get_devices_allocator(int ndevs, const int *devs,
                                                 omp_memspace_handle_t memspace);
omp_allocator_handle_t omp_get_devices_and_host_allocator(int ndevs, const int *devs,
                                                          omp_memspace_handle_t memspace);
omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t memspace);

int omp_get_memspace_num_resources(omp_memspace_handle_t memspace);
size_t omp_get_memspace_pagesize(omp_memspace_handle_t memspace);

/* The array is only read, but LLVM's header declares it without const and the two must agree. */
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t memspace, int num_resources,
                                          int *resources);

typedef struct omp_mempartition omp_mempartition_t;

typedef struct omp_mempartitioner {
    void *reserved[4];
} omp_mempartitioner_t;

typedef enum omp_mempartitioner_lifetime {
    omp_static_mempartition = 1,
    omp_allocator_mempartition = 2,
    omp_dynamic_mempartition = 3
} omp_mempartitioner_lifetime_t;

typedef void (*omp_mempartitioner_compute_proc_t)(omp_memspace_handle_t memspace, size_t size,
                                                  omp_uintptr_t partitioner_arg,
                                                  omp_mempartition_t *partition);
typedef void (*omp_mempartitioner_release_proc_t)(omp_mempartition_t *partition);

void omp_init_mempartitioner(omp_mempartitioner_t *partitioner,
                             omp_mempartitioner_lifetime_t lifetime,
                             omp_mempartitioner_compute_proc_t compute_proc,
                             omp_mempartitioner_release_proc_t release_proc);
void omp_destroy_mempartitioner(const omp_mempartitioner_t *partitioner);
void omp_init_mempartition(omp_mempartition_t *partition, size_t nparts, const void *user_data);
void omp_destroy_mempartition(const omp_mempartition_t *partition);
int omp_mempartition_set_part(omp_mempartition_t *partition, size_t part, int resource,
                              size_t size);
void *omp_mempartition_get_user_data(const omp_mempartition_t *partition);

#ifdef __cplusplus
}
#endif

#endif

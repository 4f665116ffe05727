/*
 * The part of memkind's ABI that ompact uses, so that it builds without memkind's headers. Where
 * there are none, the tests' programs get this file as <memkind.h>.
 */
#ifndef HARNESS_SHIM_STANDIN_INCLUDE_MEMKIND_H
#define HARNESS_SHIM_STANDIN_INCLUDE_MEMKIND_H

#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct memkind *memkind_t;

enum {
    MEMKIND_SUCCESS = 0,
    MEMKIND_ERROR_UNAVAILABLE = -1,
    MEMKIND_ERROR_ENVIRON = -12,
    MEMKIND_ERROR_HUGETLB = -18,
    MEMKIND_ERROR_MEMTYPE_NOT_AVAILABLE = -20,
    MEMKIND_ERROR_OPERATION_FAILED = -21,
};

extern memkind_t MEMKIND_DEFAULT, MEMKIND_REGULAR, MEMKIND_INTERLEAVE, MEMKIND_HUGETLB, MEMKIND_HBW,
    MEMKIND_HBW_ALL, MEMKIND_HBW_PREFERRED, MEMKIND_HBW_INTERLEAVE, MEMKIND_HBW_HUGETLB,
    MEMKIND_HBW_ALL_HUGETLB, MEMKIND_HBW_PREFERRED_HUGETLB, MEMKIND_DAX_KMEM, MEMKIND_DAX_KMEM_ALL,
    MEMKIND_DAX_KMEM_PREFERRED, MEMKIND_DAX_KMEM_INTERLEAVE;

int memkind_get_version(void);
int memkind_check_available(memkind_t kind);
ssize_t memkind_get_capacity(memkind_t kind);
void memkind_error_message(int error, char *message, size_t size);

void *memkind_malloc(memkind_t kind, size_t size);
void *memkind_calloc(memkind_t kind, size_t count, size_t size);
int memkind_posix_memalign(memkind_t kind, void **result, size_t alignment, size_t size);

/* These take NULL for the kind that the block has. */
void *memkind_realloc(memkind_t kind, void *block, size_t size);
void memkind_free(memkind_t kind, void *block);
size_t memkind_malloc_usable_size(memkind_t kind, void *block);
void *memkind_defrag_reallocate(memkind_t kind, void *block);

memkind_t memkind_detect_kind(void *block);

int memkind_create_fixed(void *start, size_t size, memkind_t *kind);
int memkind_create_pmem(const char *folder, size_t size, memkind_t *kind);
int memkind_destroy_kind(memkind_t kind);

#ifdef __cplusplus
}
#endif

#endif

/* The ABI of memkind's hbw_* routines. See memkind.h beside it. */
#ifndef HARNESS_SHIM_STANDIN_INCLUDE_HBWMALLOC_H
#define HARNESS_SHIM_STANDIN_INCLUDE_HBWMALLOC_H

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    HBW_POLICY_BIND = 1,
    HBW_POLICY_PREFERRED,
    HBW_POLICY_INTERLEAVE,
    HBW_POLICY_BIND_ALL,
} hbw_policy_t;

typedef enum {
    HBW_PAGESIZE_4KB = 1,
    HBW_PAGESIZE_2MB,
    HBW_PAGESIZE_1GB_STRICT,
    HBW_PAGESIZE_1GB,
} hbw_pagesize_t;

enum { HBW_TOUCH_PAGES = 1 };

int hbw_check_available(void);
hbw_policy_t hbw_get_policy(void);
int hbw_set_policy(hbw_policy_t policy);
int hbw_verify_memory_region(void *start, size_t size, int flags);

void *hbw_malloc(size_t size);
void *hbw_calloc(size_t count, size_t size);
int hbw_posix_memalign(void **result, size_t alignment, size_t size);
int hbw_posix_memalign_psize(void **result, size_t alignment, size_t size,
                             hbw_pagesize_t page_size);
void *hbw_realloc(void *block, size_t size);
void hbw_free(void *block);
size_t hbw_malloc_usable_size(void *block);

#ifdef __cplusplus
}
#endif

#endif

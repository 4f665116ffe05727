/* def-allocator-var: the allocator that omp_null_allocator stands for in a request. */
#ifndef ALLOCATOR_DEFAULT_ALLOCATOR_H
#define ALLOCATOR_DEFAULT_ALLOCATOR_H

#include "allocator/abi.h"

allocator_handle default_allocator_get(void);

/* NULL_ALLOCATOR sets omp_default_mem_alloc, as it does in both hosts. */
void default_allocator_set(allocator_handle handle);

#endif

/* The handles as data, as LLVM 21 exports them, for callers that have no header. */
#include "allocator/abi.h"

#pragma GCC visibility push(default)

const allocator_handle omp_null_allocator = NULL_ALLOCATOR;
const allocator_handle omp_default_mem_alloc = DEFAULT_MEM_ALLOC;
const allocator_handle omp_large_cap_mem_alloc = LARGE_CAP_MEM_ALLOC;
const allocator_handle omp_const_mem_alloc = CONST_MEM_ALLOC;
const allocator_handle omp_high_bw_mem_alloc = HIGH_BW_MEM_ALLOC;
const allocator_handle omp_low_lat_mem_alloc = LOW_LAT_MEM_ALLOC;
const allocator_handle omp_cgroup_mem_alloc = CGROUP_MEM_ALLOC;
const allocator_handle omp_pteam_mem_alloc = PTEAM_MEM_ALLOC;
const allocator_handle omp_thread_mem_alloc = THREAD_MEM_ALLOC;

const space_handle omp_null_mem_space = NULL_MEM_SPACE;
const space_handle omp_default_mem_space = DEFAULT_MEM_SPACE;
const space_handle omp_large_cap_mem_space = LARGE_CAP_MEM_SPACE;
const space_handle omp_const_mem_space = CONST_MEM_SPACE;
const space_handle omp_high_bw_mem_space = HIGH_BW_MEM_SPACE;
const space_handle omp_low_lat_mem_space = LOW_LAT_MEM_SPACE;

#pragma GCC visibility pop

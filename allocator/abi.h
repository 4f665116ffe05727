/*
 * The numbers that programs pass in. They come from the program's own omp.h, and where the
 * headers of GCC and LLVM disagree, both spellings are understood.
 */
#ifndef ALLOCATOR_ABI_H
#define ALLOCATOR_ABI_H

#include <stdint.h>

typedef uintptr_t allocator_handle;
typedef uintptr_t space_handle;

enum {
    NULL_ALLOCATOR,
    DEFAULT_MEM_ALLOC,
    LARGE_CAP_MEM_ALLOC,
    CONST_MEM_ALLOC,
    HIGH_BW_MEM_ALLOC,
    LOW_LAT_MEM_ALLOC,
    CGROUP_MEM_ALLOC,
    PTEAM_MEM_ALLOC,
    THREAD_MEM_ALLOC,
};

enum {
    NULL_MEM_SPACE = 0, /* Also the default space of GCC, and of LLVM up to 20. */
    LARGE_CAP_MEM_SPACE = 1,
    CONST_MEM_SPACE = 2,
    HIGH_BW_MEM_SPACE = 3,
    LOW_LAT_MEM_SPACE = 4,
    DEFAULT_MEM_SPACE = 99,
};

enum trait_key {
    ATK_SYNC_HINT = 1,
    ATK_ALIGNMENT = 2,
    ATK_ACCESS = 3,
    ATK_POOL_SIZE = 4,
    ATK_FALLBACK = 5,
    ATK_FB_DATA = 6,
    ATK_PINNED = 7,
    ATK_PARTITION = 8,
    ATK_PIN_DEVICE = 9,
    ATK_PREFERRED_DEVICE = 10,
    ATK_TARGET_ACCESS = 12,
    ATK_ATOMIC_SCOPE = 13,
    ATK_PART_SIZE = 14,
    ATK_PARTITIONER = 15,
    ATK_PARTITIONER_ARG = 16,
    /* Our own, from <ompact/ref.h>. */
    ATK_HUGE_PAGES = 1001,
    ATK_PLACEMENT = 1002,
};

enum trait_value {
    ATV_FALSE = 0,
    ATV_TRUE = 1,
    ATV_DEFAULT_5_0 = 2, /* Only among named values: as a size it is two bytes. */
    ATV_CONTENDED = 3,
    ATV_UNCONTENDED = 4,
    ATV_SERIALIZED = 5,
    ATV_PRIVATE = 6,
    ATV_DEVICE = 7, /* Before 6.0 this was called "all". */
    ATV_THREAD = 8,
    ATV_PTEAM = 9,
    ATV_CGROUP = 10,
    ATV_DEFAULT_MEM_FB = 11,
    ATV_NULL_FB = 12,
    ATV_ABORT_FB = 13,
    ATV_ALLOCATOR_FB = 14,
    ATV_ENVIRONMENT = 15,
    ATV_NEAREST = 16,
    ATV_BLOCKED = 17,
    ATV_INTERLEAVED = 18,
    ATV_ALL = 19,
    ATV_SINGLE = 20,
    ATV_MULTIPLE = 21,
    ATV_MEMSPACE = 22,
    ATV_PARTITIONER = 23,
    /* Our own, from <ompact/ref.h>. */
    ATV_VERIFIED = 1001,
    ATV_PREFERRED = 1002,
    ATV_BOUND = 1003,
};

#define ATV_DEFAULT UINTPTR_MAX

/* omp_alloctrait_t */
struct alloctrait {
    int key;
    uintptr_t value;
};

#endif

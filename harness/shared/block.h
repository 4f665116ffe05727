/* A block of memory, as one layer of a process handed it out. */
#ifndef HARNESS_SHARED_BLOCK_H
#define HARNESS_SHARED_BLOCK_H

#include "harness/shared/control.h"

enum source {
    SOURCE_MALLOC = BACKEND_MALLOC,
    SOURCE_MEMKIND = BACKEND_MEMKIND,
    SOURCE_MMAP = BACKEND_MMAP,
    SOURCE_NUMA = BACKEND_NUMA,
    SOURCE_NEW = BACKEND_COUNT,
    SOURCE_OPENMP,
    SOURCE_GPU,
    SOURCE_ADOPTED,
    SOURCE_FREED, /* Not memory: where a ledger macro last freed a block. */
    SOURCE_COUNT,
};

enum gpu_memory { GPU_DEVICE, GPU_HOST, GPU_MANAGED, GPU_MEMORY_COUNT };

enum block_flag {
    BLOCK_OBSERVED = 1, /* The subject's or the program's: not ours, and not a back end's own. */
    BLOCK_NESTED = 2,   /* Obtained for an OpenMP call or a malloc, which has a block of its own. */
    BLOCK_LABELLED = 4, /* From a ledger macro: `caller` is not code but a struct label. */
    BLOCK_ADOPTED = 8,  /* It has a second entry, of SOURCE_ADOPTED, that ends with it. */
    BLOCK_CALLBACK = 16, /* From callback_heap.h, with its class of size in `kind`. */
};

struct allocation {
    uintptr_t address;
    size_t size;
    const void *caller; /* A return address. */
    uint64_t serial;
    uint32_t tag;       /* For the observer of `ompact run` to set before the block is recorded. */
    uint8_t source;     /* enum source */
    uint8_t kind;       /* enum kind if from memkind, enum gpu_memory if from a GPU */
    uint8_t flags;      /* enum block_flag */
    uint8_t front_log2; /* Of the red zone before it, or 0. */
};

#endif

/*
 * Where memory comes from: memkind if it can be loaded, and otherwise libc and the kernel's NUMA
 * calls. Knows nothing of traits or pools. Safe from any thread.
 */
#ifndef ALLOCATOR_BACKEND_H
#define ALLOCATOR_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

enum kind {
    KIND_NONE,
    KIND_DEFAULT,
    KIND_INTERLEAVE,
    KIND_HUGETLB,
    KIND_HBW,
    KIND_HBW_PREFERRED,
    KIND_HBW_INTERLEAVE,
    KIND_HBW_HUGETLB,
    KIND_HBW_PREFERRED_HUGETLB,
    KIND_DAX_KMEM,
    KIND_DAX_KMEM_ALL,
    KIND_DAX_KMEM_PREFERRED,
    KIND_DAX_KMEM_INTERLEAVE,
    KIND_COUNT,
};

/* Asks anew each time. KIND_DEFAULT is always there. */
bool backend_offers(enum kind kind);

/* Why backend_offers might say no, as a clause for a message. */
const char *backend_excuse(void);

/* Whether even a small block of the kind is unmapped when it is released. */
bool backend_always_unmaps(enum kind kind);

/* For a kind that is offered, and a size above 0. No alignment is promised. NULL on failure. */
void *backend_obtain(enum kind kind, size_t size, bool zeroed);
void backend_release(enum kind kind, void *base);

#endif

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

/* Its routines answer as the functions below do. */
struct backend {
    bool (*offers)(enum kind kind);
    void *(*obtain)(enum kind kind, size_t size, bool zeroed);
    void (*release)(enum kind kind, void *base);
    const char *excuse;
    bool unmaps_special_kinds;
};

/* NULL until backend_choose has been called. */
extern __attribute__((visibility("hidden"))) const struct backend *_Atomic backend_chosen;
const struct backend *backend_choose(void);

static inline const struct backend *backend_in_use(void)
{
    const struct backend *backend = backend_chosen;

    return backend != NULL ? backend : backend_choose();
}

/* Asks anew each time. KIND_DEFAULT is always there. */
bool backend_offers(enum kind kind);

/* Why backend_offers might say no, as a clause for a message. */
const char *backend_excuse(void);

/* Whether even a small block of the kind is unmapped when it is released. */
static inline bool backend_always_unmaps(enum kind kind)
{
    return kind != KIND_DEFAULT && backend_in_use()->unmaps_special_kinds;
}

/* For a kind that is offered, and a size above 0. No alignment is promised. NULL on failure. */
static inline void *backend_obtain(enum kind kind, size_t size, bool zeroed)
{
    return backend_in_use()->obtain(kind, size, zeroed);
}

static inline void backend_release(enum kind kind, void *base)
{
    backend_chosen->release(kind, base);
}

#endif

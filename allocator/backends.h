/* The two back ends that backend.c chooses between. Their routines answer as its own do. */
#ifndef ALLOCATOR_BACKENDS_H
#define ALLOCATOR_BACKENDS_H

#include "allocator/backend.h"

struct backend {
    bool (*offers)(enum kind kind);
    void *(*obtain)(enum kind kind, size_t size, bool zeroed);
    void (*release)(enum kind kind, void *base);
    const char *excuse;
};

/* NULL if memkind cannot be loaded. To be called once. */
const struct backend *backend_load_memkind(void);

extern const struct backend backend_on_kernel;

#endif

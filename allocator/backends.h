/* The two back ends that backend.c chooses between. */
#ifndef ALLOCATOR_BACKENDS_H
#define ALLOCATOR_BACKENDS_H

#include "allocator/backend.h"

/* NULL if memkind cannot be loaded. To be called once. */
const struct backend *backend_load_memkind(void);

extern const struct backend backend_on_kernel;

#endif

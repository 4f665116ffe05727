/* What the tracer knows of the program's OpenMP allocators. Safe from any thread. */
#ifndef HARNESS_SHIM_TRACER_ALLOCATORS_H
#define HARNESS_SHIM_TRACER_ALLOCATORS_H

#include "harness/omp/api.h"

struct allocator_facts {
    const char *name; /* Static. */
    bool wants_hbw;
    bool may_fail; /* Its fallbacks end in NULL, not in abort_fb. */
};

/* The handle is not the null handle. */
struct allocator_facts allocator_facts(uintptr_t handle);

/* What an allocator with these arguments is, or would be. */
struct allocator_facts allocator_describe(uintptr_t space, int count,
                                          const struct raw_trait traits[]);

void allocator_remember(uintptr_t handle, struct allocator_facts facts);
void allocator_forget(uintptr_t handle);

#endif

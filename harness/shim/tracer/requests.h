/* Follows the program's requests: their sites, their faults, and what they take of HBW. */
#ifndef HARNESS_SHIM_TRACER_REQUESTS_H
#define HARNESS_SHIM_TRACER_REQUESTS_H

#include "harness/omp/api.h"
#include "harness/shared/block.h"
#include "harness/shared/record/record.h"
#include "harness/shim/tracer/sites.h"

void requests_start(void);

/* After omp_init_allocator. */
void requests_note_allocator(uintptr_t handle, uintptr_t space, int count,
                             const struct raw_trait traits[], const void *caller);

/* The site of the OpenMP call that this thread is in, or NULL. */
struct record_site *requests_current_site(void);

/* The site of a block from OpenMP or memkind, or NULL. */
struct record_site *requests_site_of_block(const struct allocation *block);

/* For a block from any source but OpenMP. */
struct request_type requests_type_of_block(const struct allocation *block);

#endif

/* Loading a subject into this process. */
#ifndef HARNESS_JOB_LOAD_H
#define HARNESS_JOB_LOAD_H

#include "harness/omp/api.h"

/*
 * Binds the routines that api->has marks, and calls none of them.
 * `host_path` may be NULL. Returns NULL, or the loader's complaint.
 */
const char *api_load(struct omp_api *api, const char *path, const char *host_path);

/*
 * dlsym also searches a library's dependencies. An allocator that links a runtime for its threads
 * does not own that runtime's allocation routines, which know nothing of its handles.
 */
bool api_owns(const struct omp_api *api, const void *routine);

/* Any other symbol of the loaded subject, or NULL. */
void *api_symbol(const struct omp_api *api, const char *name);

#endif

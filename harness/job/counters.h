/* A subject built for coverage writes its counters at exit, which a job never reaches. */
#ifndef HARNESS_JOB_COUNTERS_H
#define HARNESS_JOB_COUNTERS_H

#include "harness/shared/control.h"

/* `writer` is the offset in the loaded library of the function that writes them, or 0. */
void job_counters_watch(void *library, uintptr_t writer, const struct shim_control *shim);

/* Before the job ends, in whichever way. Only the first call does anything. */
void job_counters_write(void);

#endif

/* A hardened allocator holds freed blocks back, so that a stale pointer meets no new block. */
#ifndef HARNESS_JOB_QUARANTINE_H
#define HARNESS_JOB_QUARANTINE_H

#include "harness/job/job.h"

/* Whether freed memory comes back into use only after growth that would pass for a leak. */
bool quarantine_is_large(const struct job_context *job);

#endif

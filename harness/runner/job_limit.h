/* How long a job may take. No one else scales a limit for Valgrind or for a guest. */
#ifndef HARNESS_RUNNER_JOB_LIMIT_H
#define HARNESS_RUNNER_JOB_LIMIT_H

#include "harness/runner/runner.h"

/* The limit that the user gave is taken as it is; any other is scaled. */
double job_limit_seconds(const struct runner_options *options, const struct job *job);

#endif

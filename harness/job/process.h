/* The inside of a job's process. */
#ifndef HARNESS_JOB_PROCESS_H
#define HARNESS_JOB_PROCESS_H

#include "harness/job/job.h"
#include "harness/job/request.h"

#include <sys/types.h>

/* What is the same for all jobs of one worker. */
struct job_setup {
    enum setting setting;
    const char *path;
    const char *host_path;
    const struct shim_control *shim;
};

enum { FORKS_KEPT = 64 };

/* Shared with the worker. An exit status would not do: the subject can exit with any. */
struct job_status {
    bool concluded;
    enum job_ending how;
    size_t memcheck_leaked_bytes;
    _Atomic unsigned refusals; /* A bit for each enum resource. */

    /* The job may reap these itself, but what they leave is for the worker to clear up. */
    _Atomic unsigned fork_count;
    pid_t forks[FORKS_KEPT];
};

/* Maps and closes the file of the job's area, loads the subject, and runs the task. */
_Noreturn void job_process_run(const struct job_setup *setup, const struct job_request *request,
                               int area_file, struct job_status *status);

#endif

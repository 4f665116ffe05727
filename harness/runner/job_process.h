/* The inside of a job's process. */
#ifndef HARNESS_RUNNER_JOB_PROCESS_H
#define HARNESS_RUNNER_JOB_PROCESS_H

#include "harness/job/job.h"
#include "harness/runner/protocol.h"

/* What a worker is for. */
struct assignment {
    enum setting setting;
    const char *path;
    const char *host_path;
    const struct shim_control *shim;
};

enum { FORKS_KEPT = 64 };

/* Shared with the worker. An exit status would not do: the subject can exit with any. */
struct job_record {
    bool concluded;
    enum job_ending how;
    unsigned memcheck_errors;
    size_t memcheck_leaked_bytes;

    /* The job may reap these itself, but what they leave is for the worker to clear up. */
    _Atomic unsigned fork_count;
    pid_t forks[FORKS_KEPT];
};

_Noreturn void job_process_run(const struct assignment *assignment,
                               const struct job_request *request, struct job_record *record);

#endif

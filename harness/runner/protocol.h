/*
 * Between the runner and a worker. A worker is `ompact worker SETTING SUBJECT [HOST]`, started once
 * above the shim. For each request it forks the job's process, watches it, clears up and replies.
 * When its socket closes, for whatever reason, it ends the job and itself.
 */
#ifndef HARNESS_RUNNER_PROTOCOL_H
#define HARNESS_RUNNER_PROTOCOL_H

#include "harness/runner/runner.h"

#include <sys/types.h>

enum {
    WORKER_SOCKET = 3, /* Descriptors that a worker starts with. */
    WORKER_AREA = 4,
    TASK_NAME_MAX = 32,
    OUTPUT_KEPT = 4096,
};

struct job_request {
    char task[TASK_NAME_MAX];
    struct profile profile;
    enum spec_level level;
    bool has[ROUTINE_COUNT];
    size_t area_size;
    double timeout;
    double slowdown;
};

struct job_reply {
    enum job_ending how;
    int code;
    pid_t process;
    unsigned memcheck_errors;
    size_t memcheck_leaked_bytes;
    char output[OUTPUT_KEPT + 1];
};

/* A line in Valgrind's log: what stands before the last one is not the job's. */
#define MEMCHECK_START_MARK "ompact: the job starts here\n"

#endif

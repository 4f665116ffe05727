/*
 * A worker is `ompact worker SETTING SUBJECT [HOST]`, which the runner starts once above the shim.
 * For each request it forks the job's process, watches it, clears up and replies.
 * When its socket closes, for whatever reason, it ends the job and itself.
 */
#ifndef HARNESS_RUNNER_WORKER_WORKER_H
#define HARNESS_RUNNER_WORKER_WORKER_H

#include "harness/base/child.h"
#include "harness/job/request.h"
#include "harness/job/stack.h"
#include "harness/shared/resource.h"

enum {
    WORKER_SOCKET = CHILD_FIRST_PASSED, /* Descriptors that a worker starts with. */
    WORKER_AREA,
    OUTPUT_KEPT = 4096,
};

struct job_reply {
    enum job_ending how;
    struct child_ending ending;
    enum resource refused;
    bool stood_still; /* It was stopped before its time was up. */
    pid_t process;
    size_t memcheck_leaked_bytes;
    char output[OUTPUT_KEPT + 1];
    char stack[STACK_TEXT_MAX];
};

/* The hidden subcommand that the runner starts. */
int worker_main(int argc, char **argv);

#endif

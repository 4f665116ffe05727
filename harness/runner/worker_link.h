/* The runner's end of one worker. */
#ifndef HARNESS_RUNNER_WORKER_LINK_H
#define HARNESS_RUNNER_WORKER_LINK_H

#include "harness/runner/runner.h"
#include "harness/runner/worker/worker.h"

struct worker_link {
    pid_t process; /* 0 while there is no worker. */
    int socket;
    int complaints;        /* A file with the worker's own output. */
    char *purpose;         /* Jobs with the same one can share the worker. */
    enum resource refused; /* If that is why there is no worker. */
};

struct worker_site {
    const char *scratch;
    int area;
    bool valgrind;
    struct strings variables; /* Borrowed. */
};

/*
 * Makes sure that the link has a worker fit for the job. Fails if the setting cannot be had, or
 * with no error if the link was refused something.
 */
bool worker_link_prepare(struct worker_link *link, const struct worker_site *site,
                         const struct job *job, char **error);

/* Ends the worker, with its job if it has one. Returns what it printed, for the caller to free. */
char *worker_link_close(struct worker_link *link);

/* Takes Valgrind's log of a job's process. The caller frees it. */
char *worker_link_take_log(const char *scratch, pid_t process);

#endif

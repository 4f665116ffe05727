/* One run of a user's program by a plan, and the record that it leaves. */
#ifndef HARNESS_PROGRAM_EXECUTION_H
#define HARNESS_PROGRAM_EXECUTION_H

#include "harness/program/node.h"
#include "harness/program/process.h"

struct execution {
    const struct run_plan *plan;
    struct node node;
    struct record_run *run;
    struct watcher *watcher;
    struct program_end end;
    pid_t backup_reporter; /* 0 if there is none, and in the reporter itself. */
    int backup_pipe;
    pid_t id; /* Of the command that began it. */
    int rank; /* Ours, if we are one of a job's ranks; or -1. */
    char *scratch;
    char *log; /* Only from execution_try, as is the supervisor. */
    struct supervisor supervisor;
};

/*
 * Runs it in the foreground. If we are killed before execution_close, this returns again in a
 * backup reporter. These give up if the program cannot be started.
 */
struct execution execution_run(const struct run_plan *plan);

/* Starts it unseen and apart from any job. Once awaited, it has left none of its processes. */
struct execution execution_try(const struct run_plan *plan, double timeout);
void execution_await(struct execution *execution);

/* Whether a process of the record is one of this execution's. */
bool execution_includes(const struct execution *execution, const struct record_process *process);

void execution_close(struct execution *execution);

#endif

/* One run of a user's program by a plan, and the record that it leaves. */
#ifndef HARNESS_PROGRAM_EXECUTION_H
#define HARNESS_PROGRAM_EXECUTION_H

#include "harness/program/child.h"
#include "harness/program/node.h"
#include "harness/program/understudy.h"

struct execution {
    const struct plan *plan;
    struct node node;
    struct record_run *run;
    struct child_end end;
    struct understudy understudy;
    pid_t id; /* Of the command that began it. */
    int rank; /* Ours, if we are one of a job's ranks; or -1. */
    char *scratch;
    char *log; /* Of a trial, as are the rest. */
    struct keeper keeper;
    double timeout;
};

/*
 * Runs it in the foreground. If we are killed before execution_close, this returns again in an
 * understudy. These give up if the program cannot be started.
 */
struct execution execution_run(const struct plan *plan);

/* Starts it unseen and apart from any job. Once awaited, it has left none of its processes. */
struct execution execution_try(const struct plan *plan, double timeout);
void execution_await(struct execution *execution);

/* Whether a process of the record is one of this execution's. */
bool execution_includes(const struct execution *execution, const struct record_process *process);

void execution_close(struct execution *execution);

#endif

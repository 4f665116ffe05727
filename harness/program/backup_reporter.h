/*
 * A second process that takes over if we are killed. When one rank fails, mpirun sends SIGKILL to
 * the others' process groups, often with no time to write a report.
 */
#ifndef HARNESS_PROGRAM_BACKUP_REPORTER_H
#define HARNESS_PROGRAM_BACKUP_REPORTER_H

#include <stdbool.h>
#include <sys/types.h>

struct backup_reporter {
    pid_t pid; /* 0 if there is none. */
    int pipe_end;
};

/* Returns false at once. If we die before stopping it, this returns true in the reporter. */
bool backup_reporter_start(struct backup_reporter *reporter);

/* In the reporter itself, this does nothing. */
void backup_reporter_stop(struct backup_reporter *reporter);

#endif

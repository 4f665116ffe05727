/*
 * A second process that takes over if we are killed. When one rank fails, mpirun sends SIGKILL to
 * the others' process groups, often with no time to write a report.
 */
#ifndef HARNESS_PROGRAM_UNDERSTUDY_H
#define HARNESS_PROGRAM_UNDERSTUDY_H

#include <stdbool.h>
#include <sys/types.h>

struct understudy {
    pid_t pid; /* 0 if there is none. */
    int cue;
};

/* Returns false at once. Should we die before the dismissal, it returns true in the understudy. */
bool understudy_hire(struct understudy *understudy);

/* In the understudy itself, this does nothing. */
void understudy_dismiss(struct understudy *understudy);

#endif

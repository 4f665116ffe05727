/* Telling a hang from a busy machine. */
#ifndef HARNESS_RUNNER_TIME_LIMIT_H
#define HARNESS_RUNNER_TIME_LIMIT_H

#include <sys/types.h>

/*
 * How much of its limit a process has left, `elapsed` seconds after it started. The time that its
 * threads spent waiting for a processor is not held against it, up to many times the limit.
 */
double time_limit_left(pid_t process, double limit, double elapsed);

#endif

/*
 * Telling a hang from a busy machine. The time that threads spent waiting for a processor is not
 * held against them, up to many times the limit.
 *
 * A limit covers a child, all that descends from it, and the orphans that came to us as their
 * subreaper. A process can keep one limit at a time. Nothing here uses the heap, which a worker
 * hands down to its jobs.
 */
#ifndef HARNESS_BASE_TIME_LIMIT_H
#define HARNESS_BASE_TIME_LIMIT_H

#include <sys/types.h>

struct time_limit {
    pid_t child;
    double seconds;
    double started;
    double next_look;
    double longest_run; /* Of any one thread. */
    double total_wait;
    double stopped;
};

struct time_limit time_limit_start(pid_t child, double seconds);

/* How long the caller may sleep before it has to ask again; 0 once the time has run out. */
double time_limit_left(struct time_limit *limit);

/*
 * The same for a caller that does nothing else but sleep as it is told. If it comes back much too
 * late, then it was stopped along with the child, as by a batch system, and that time is not
 * counted.
 */
double time_limit_after_sleep(struct time_limit *limit);

#endif

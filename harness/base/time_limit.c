#include "harness/base/time_limit.h"

#include "harness/base/clock.h"
#include "harness/base/descendants.h"
#include "harness/base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { STRETCH_MAX = 20, THREADS_KEPT = 4096, PROC_PATH_MAX = 64, READ_MAX = 4096 };

/* The kernel forgets the waits of a thread that has ended, so they are collected as they go. */
#define SECONDS_PER_LOOK 0.05

/* How long each thread had waited when it was last seen. */
static struct {
    pid_t thread;
    double wait;
} seen[THREADS_KEPT];

static void look_at_thread(pid_t process, pid_t thread, void *context)
{
    struct time_limit *limit = context;
    char path[PROC_PATH_MAX];
    char statistics[READ_MAX];
    char *rest = NULL;

    snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", process, thread);
    file_read_start(path, statistics, sizeof statistics);

    const double run = strtod(statistics, &rest) / 1e9;
    const double wait = strtod(rest, NULL) / 1e9;
    const size_t place = (size_t)thread % THREADS_KEPT;

    limit->longest_run = MAX(limit->longest_run, run);
    limit->total_wait += MAX(0, wait - (seen[place].thread == thread ? seen[place].wait : 0));
    seen[place].thread = thread;
    seen[place].wait = wait;
}

struct time_limit time_limit_start(pid_t child, double seconds)
{
    const double now = clock_seconds();

    return (struct time_limit){ .child = child,
                                .seconds = seconds,
                                .started = now,
                                .next_look = now + MIN(seconds, SECONDS_PER_LOOK) };
}

double time_limit_left(struct time_limit *limit)
{
    const double now = clock_seconds();
    const double elapsed = now - limit->started - limit->stopped;

    if (now < limit->next_look)
        return limit->next_look - now;

    const struct thread_visit visit = { look_at_thread, limit, limit->child };
    descendants_visit(limit->child, &visit);
    descendants_visit_children(getpid(), &visit);

    const double used = MAX(limit->longest_run, elapsed - limit->total_wait);
    if (used >= limit->seconds || elapsed >= STRETCH_MAX * limit->seconds)
        return 0;
    limit->next_look = clock_seconds() + SECONDS_PER_LOOK;
    return SECONDS_PER_LOOK;
}

double time_limit_after_sleep(struct time_limit *limit)
{
    const double overslept = clock_seconds() - limit->next_look;

    if (overslept > SECONDS_PER_LOOK)
        limit->stopped += overslept;
    return time_limit_left(limit);
}

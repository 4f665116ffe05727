#include "harness/base/time_limit.h"

#include "harness/base/clock.h"
#include "harness/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STRETCH_MAX = 20, THREADS_KEPT = 4096, DEPTH_MAX = 64, PROC_PATH_MAX = 64, READ_MAX = 4096 };

/* The kernel forgets the waits of a thread that has ended, so they are collected as they go. */
#define SECONDS_PER_LOOK 0.05

/* How long each thread had waited when it was last seen. */
static struct {
    pid_t thread;
    double wait;
} seen[THREADS_KEPT];

/* The content is empty if the thread is gone. */
static void read_about(pid_t thread, const char *file, char content[READ_MAX])
{
    char path[PROC_PATH_MAX];

    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread, thread, file);
    file_read_start(path, content, READ_MAX);
}

static void look_at_thread(struct time_limit *limit, pid_t thread)
{
    char statistics[READ_MAX];
    char *rest = NULL;

    read_about(thread, "schedstat", statistics);

    const double run = strtod(statistics, &rest) / 1e9;
    const double wait = strtod(rest, NULL) / 1e9;
    const size_t place = (size_t)thread % THREADS_KEPT;

    limit->longest_run = MAX(limit->longest_run, run);
    limit->total_wait += MAX(0, wait - (seen[place].thread == thread ? seen[place].wait : 0));
    seen[place].thread = thread;
    seen[place].wait = wait;
}

static void look_at_process(struct time_limit *limit, pid_t process, unsigned depth);

static void look_at_children(struct time_limit *limit, pid_t thread, unsigned depth)
{
    char list[READ_MAX];
    char *at = list;

    read_about(thread, "children", list);
    for (long child; depth < DEPTH_MAX && (child = strtol(at, &at, 10)) > 0 && *at == ' ';)
        if (child != limit->child)
            look_at_process(limit, (pid_t)child, depth + 1);
}

static void look_at_process(struct time_limit *limit, pid_t process, unsigned depth)
{
    char path[PROC_PATH_MAX];
    _Alignas(struct dirent64) char entries[READ_MAX];

    snprintf(path, sizeof path, "/proc/%d/task", process);

    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    for (ssize_t got; (got = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < got;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);

            if (thread > 0) {
                look_at_thread(limit, thread);
                look_at_children(limit, thread, depth);
            }
            at += entry->d_reclen;
        }
    }
    close(folder);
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
    look_at_process(limit, limit->child, 0);
    look_at_children(limit, getpid(), 0);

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

/*
 * Starting a user's program, and waiting for its end. From the first call on, the signals that are
 * meant to stop us are held back between calls, so that reports get written.
 */
#ifndef HARNESS_PROGRAM_PROCESS_H
#define HARNESS_PROGRAM_PROCESS_H

#include "harness/base/child.h"
#include "harness/program/watcher.h"

struct program_end {
    struct child_ending process;
    int start_error;    /* The errno of exec, or 0. */
    int interrupted_by; /* A signal that was meant to stop us. */
    double seconds;
};

/* It has our streams, and gets the signals that are sent to us. */
struct program_end program_run(char *const argv[], char *const environment[],
                               struct watcher *watcher);

/* A process that runs one program, so that several can run side by side. */
struct supervisor {
    pid_t pid;
    int status_pipe;
    bool is_cancelled;
};

/*
 * The program writes to the log, and ends with all that it started: by itself, when we are stopped,
 * or after `timeout` seconds as base/time_limit.h counts them. 0 is no limit.
 */
struct supervisor supervisor_start(char *const argv[], char *const environment[], const char *log,
                                   double timeout, struct watcher *watcher);
struct program_end supervisor_await(struct supervisor supervisor);

/* Ends the program now, which is no interruption. It still has to be awaited. */
void supervisor_cancel(struct supervisor *supervisor);

#endif

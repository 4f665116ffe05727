/* Starting a user's program, and waiting for its end. */
#ifndef HARNESS_PROGRAM_CHILD_H
#define HARNESS_PROGRAM_CHILD_H

#include "harness/base/text.h"

struct child {
    char *const *argv;
    char *const *environment;

    /*
     * Without a log, it has our streams and gets the signals that are sent to us. With one, it
     * writes there, and ends with all that it started: by itself, in time, or when we are stopped.
     */
    const char *log;
    double timeout; /* In seconds; 0 for none. Only with a log. */
};

struct child_end {
    int pid;
    int status;      /* As from wait. */
    int start_error; /* The errno of exec, or 0. */
    bool timed_out;
    int interrupted_by; /* A signal that was meant to stop us. */
    double seconds;
};

/* From the first call on, those signals are held back between calls, so that reports get written.
 */
struct child_end child_run(const struct child *child);

/* A process that runs one child with a log, so that several can run side by side. */
struct supervisor {
    int pid;
    int status_pipe; /* The pipe through which it tells of the end. */
    bool is_cancelled;
};

struct supervisor supervisor_start(const struct child *child);
struct child_end supervisor_await(struct supervisor supervisor);

/* Ends the child now, which is no interruption. It still has to be awaited. */
void supervisor_cancel(struct supervisor *supervisor);

/* Makes a pipe, then forks. Gives up if it cannot. */
int fork_with_pipe(int ends[2]);

/* As a shell would give it: 128 + the signal, if there was one. */
int child_exit_status(const struct child_end *end);

/* "SIGSEGV". The caller frees it. */
char *describe_signal(int signal_number);

/* Whether the file is an executable that the dynamic loader has no part in. */
bool program_is_static(const char *name);

#endif

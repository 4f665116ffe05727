/* What all who start a process share: the start, the signals meanwhile, and how it ended. */
#ifndef HARNESS_BASE_CHILD_H
#define HARNESS_BASE_CHILD_H

#include "harness/base/text.h"

#include <signal.h>
#include <sys/types.h>

enum child_group { CHILD_IN_OUR_GROUP, CHILD_IN_OWN_GROUP, CHILD_IN_OWN_SESSION };

enum { CHILD_FIRST_PASSED = 3, CHILD_PASSED_MAX = 2 };

struct child_options {
    const char *path; /* NULL: argv[0] is found and run as a shell would. */
    char *const *argv;
    char *const *environment; /* NULL: ours. */
    const int *output; /* Takes both of its outputs, and its input is empty. NULL: our streams. */
    bool keeps_input;  /* Even with an output. */
    int passed[CHILD_PASSED_MAX]; /* Descriptors that it gets as CHILD_FIRST_PASSED and onwards. */
    int passed_count;
    enum child_group group;
    bool dies_with_us;
    bool may_be_refused;
    void (*prepare)(void); /* Runs in the child, before its streams are set. May be NULL. */
};

enum { CHILD_REFUSED = -2 };

/*
 * Returns -1 and sets errno if the program cannot be run. If the machine grants no process, it
 * gives up, or with may_be_refused returns CHILD_REFUSED and sets errno.
 */
pid_t child_spawn(const struct child_options *options);

/*
 * Runs a program to its end in the C locale, and adds the first MiB of its outputs to `output`.
 * Returns the wait status, or -1 if it could not start or was killed after `seconds`.
 */
int child_capture(char *const argv[], double seconds, struct text *output);

/*
 * Has a copy of this process fill in the answer, for work that may abort or cannot be undone.
 * False if the copy ended without answering.
 */
bool child_ask(void (*work)(const char *question, void *answer), const char *question, void *answer,
               size_t size);

/* Makes a pipe that closes on exec, then forks. Gives up if it cannot. */
pid_t child_fork(int pipe_ends[2]);

/* The same, but returns -1 and sets errno. */
pid_t child_try_fork(int pipe_ends[2]);

/* How many processors this process and its children may run on, but at most so many. */
unsigned usable_processors(unsigned most);

struct child_ending {
    int exit_status;   /* As a shell gives it: 128 + the signal, if there was one. */
    int signal;        /* That killed it, or 0. */
    double time_limit; /* In seconds, if we killed it for going past that; or 0. */
};

struct child_ending child_ending_of(int wait_status);

/* "was killed by SIGSEGV", "exited with status 1", "did not end within 10 s". Free it. */
char *child_ending_describe(struct child_ending ending);

/* "SIGSEGV". The caller frees it. */
char *describe_signal(int number);

/* Those that ask a command to stop: SIGINT, SIGTERM and SIGHUP. */
extern const int stop_signals[3];

enum held_signals { HOLD_STOP = 1, HOLD_QUIT = 2, HOLD_USER = 4, HOLD_CHILD = 8 };

/*
 * Blocks those groups of signals, and returns the set to wait for. A signal that is ignored, as
 * under nohup, stays so; but never SIGCHLD. `earlier` may be NULL.
 */
sigset_t signals_hold(unsigned groups, sigset_t *earlier);

#endif

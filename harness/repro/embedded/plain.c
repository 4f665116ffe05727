/*
 * The start and the end of a program that takes its steps in its own process. That is shorter than
 * the frame in helpers.c, and enough where no end of the process is right. See there for the form.
 */
#define EXPECTED "that the rules hold" /* Each program has its own. */

// part: plain_opening
// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): the process ends at once.
#define _GNU_SOURCE 1
#include <omp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void stop_unless(int holds, int status, const char *lead, const char *message)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", lead, message);
        _exit(status);
    }
}
#define check(holds, otherwise) \
    stop_unless(holds, 1, "FAIL: expected: " EXPECTED "; got", otherwise)
#define assume(holds, otherwise) stop_unless(holds, 77, "cannot tell", otherwise)

// part: none, since each program has its own
enum { TIME_LIMIT = 10 };
static void steps(void);

// part: plain_main
// clang-format off
static void on_signal(int number) { check(0, number == SIGALRM ? "a hang" : strsignal(number)); }
static void on_early_exit(void) { check(0, "the runtime ended the program"); }
// clang-format on

int main(void)
{
    for (const int *at = (const int[]){ SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGALRM, 0 }; *at;
         at++)
        signal(*at, on_signal);
    atexit(on_early_exit);
    alarm(TIME_LIMIT);
    steps();
    _exit(0);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)

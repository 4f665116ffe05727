/* How the command ends, and how it says why. */
#ifndef HARNESS_BASE_STATUS_H
#define HARNESS_BASE_STATUS_H

#include "harness/shared/macros.h"

enum exit_status {
    EXIT_AS_EXPECTED = 0,
    EXIT_UNEXPECTED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_NOTHING_JUDGED = 77,
    EXIT_HARNESS_BROKE = 99,
    EXIT_SIGNALLED = 128, /* Plus the signal. */
};

/* Prints "ompact: MESSAGE" on standard error, with control bytes made harmless. */
PRINTF_LIKE(1, 2) void complain(const char *format, ...);

/* Complains and exits. For the command line, and for what no caller could recover from. */
PRINTF_LIKE(2, 3) _Noreturn void give_up(enum exit_status status, const char *format, ...);

#endif

/* Running another program to its end, for its output. */
#ifndef HARNESS_BASE_PROCESS_H
#define HARNESS_BASE_PROCESS_H

#include "harness/base/text.h"

/*
 * Looks argv[0] up in PATH. Adds the first MiB of its standard output and error to `output`.
 * Returns the wait status, or -1 if it could not start or was killed after `seconds`.
 * With no environment it gets ours.
 */
int process_capture(char *const argv[], char *const environment[], double seconds,
                    struct text *output);

#endif

#ifndef HARNESS_JOB_THREADS_H
#define HARNESS_JOB_THREADS_H

#include <stdbool.h>

/* Whether this process has started a second thread. */
bool has_other_threads(void);

#endif

/* One line of progress on standard error, if that is a terminal. */
#ifndef HARNESS_OUTPUT_PROGRESS_H
#define HARNESS_OUTPUT_PROGRESS_H

#include "harness/base/status.h"

/* Cheap enough to call for every step. */
PRINTF_LIKE(1, 2) void progress_show(const char *format, ...);
void progress_clear(void);

#endif

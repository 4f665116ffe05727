/* The frames that a job left, as people read them. */
#ifndef HARNESS_LAUNCH_STACK_TEXT_H
#define HARNESS_LAUNCH_STACK_TEXT_H

#include "harness/base/text.h"

/*
 * From lines of "OFFSET MODULE", or NULL. A frame is "grow at pool.c:12 in libx.so", or with less
 * to go by "grow in libx.so+0x11a2" or "libx.so+0x11a2".
 */
struct strings stack_describe(const char *lines);

#endif

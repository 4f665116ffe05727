/*
 * A plain C program that shows a failure to people who do not have ompact. It needs only omp.h and
 * the C library, and exits with 0 if the rule held, 1 if it was broken, and 77 if it cannot tell.
 */
#ifndef HARNESS_REPRO_PROGRAM_H
#define HARNESS_REPRO_PROGRAM_H

#include "harness/repro/writer.h"
#include "harness/shared/setting.h"

#include <stdint.h>

struct c_failure {
    const char *rule;
    const char *expected;
    const char *observed;
};

struct c_heading {
    const struct c_failure *failure; /* Or NULL. */
    const enum setting *setting;     /* The program brings it about. NULL if any will do. */
    const char *run_options;         /* NULL unless it needs `ompact run`. */
};

/* Seconds after which a program of so many calls must be hanging, even on a busy machine. */
static inline unsigned c_time_limit(uint64_t calls)
{
    return 10 + (unsigned)(calls / 100);
}

/* The whole text, which the caller frees. */
char *c_program(struct c_writer *writer, const struct c_heading *heading, unsigned time_limit);

#endif

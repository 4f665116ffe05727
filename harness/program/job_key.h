#ifndef HARNESS_PROGRAM_JOB_KEY_H
#define HARNESS_PROGRAM_JOB_KEY_H

#include <stdint.h>

/* The same for every rank of one launch on this machine, and different for any other launch. */
uint64_t job_key(void);

#endif

/*
 * What is written into blocks, and checked later. Small blocks are covered whole. Of a large one,
 * both ends and samples between are, so that the cost of a call does not grow with its size.
 */
#ifndef HARNESS_SCENARIO_JOB_CONTENTS_H
#define HARNESS_SCENARIO_JOB_CONTENTS_H

#include <stddef.h>
#include <stdint.h>

#define CONTENTS_INTACT SIZE_MAX

/* Once, before the others. */
void contents_prepare(void);

/* Writes no zero byte. Different tags give different bytes. */
void contents_fill(void *block, size_t size, unsigned tag);

/* The first offset below `limit` that differs from what a fill of `size` bytes wrote. */
size_t contents_first_change(const void *block, size_t size, unsigned tag, size_t limit);

/* The first offset that is not zero. */
size_t contents_first_nonzero(const void *block, size_t size);

#endif

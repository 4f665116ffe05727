/* What is written into blocks, and checked later. */
#ifndef HARNESS_JOB_CONTENTS_H
#define HARNESS_JOB_CONTENTS_H

#include <stddef.h>
#include <stdint.h>

#define CONTENTS_INTACT SIZE_MAX

/* Which bytes of a block are used, so that the cost need not grow with its size. */
struct filling {
    size_t size;
    size_t edge;      /* So many at each end. */
    unsigned samples; /* So many short pieces in between. */
    unsigned tag;     /* Different tags give different bytes. */
};

/* Writes no zero byte. */
void contents_fill(void *block, struct filling filling);

/* The first offset below `limit` that differs from what that filling wrote. */
size_t contents_first_change(const void *block, struct filling filling, size_t limit);

/* The first offset that is not zero. */
size_t contents_first_nonzero(const void *block, struct filling filling);

#endif

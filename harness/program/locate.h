/* The record's stacks, in terms of the program's source. */
#ifndef HARNESS_PROGRAM_LOCATE_H
#define HARNESS_PROGRAM_LOCATE_H

#include "harness/base/text.h"
#include "harness/shared/record/record.h"

struct location {
    char *where;          /* "solver.c:12": the innermost line that is not in a system header. */
    struct strings stack; /* From there outwards, as "solver.c:12 (grow)". */
    char *caller;         /* As `where`, for the next frame; or NULL. */
    bool lacks_line;      /* `where` is an offset in a module without debug information. */
};

/* An empty stack is "inside the runtime". */
struct location locate(const struct record *record, const struct record_stack *stack);
void location_free(struct location *location);
#define AUTO_LOCATION __attribute__((cleanup(location_free)))

/* "double free at a.c:9, of the block from a.c:4". The caller frees it. */
char *describe_misuse(const struct record *record, const struct record_misuse *misuse);

/* "omp_alloc (omp_high_bw_mem_alloc)". The caller frees it. */
char *describe_request(const struct record_site *site);

#endif

/*
 * Named stretches of a program, and the memory calls that any library makes in them.
 *
 * Each thread starts and stops its own regions, which nest. A region counts the calls of the
 * threads that are in it, inner regions included, over all of its visits. Safe from any thread.
 */
#ifndef OMPACT_REGION_H
#define OMPACT_REGION_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A realloc is an allocation and a free. */
struct ompact_usage {
    uint64_t calls;    /* To allocate, the failed ones included. */
    uint64_t failures; /* They count no bytes. */
    uint64_t bytes_allocated;
    uint64_t frees;         /* Not of NULL. */
    uint64_t unknown_frees; /* Those of blocks that were never seen, which count no bytes. */
    uint64_t bytes_freed;
    uint64_t peak_bytes; /* The most that bytes_allocated has been ahead of bytes_freed. */
};

/* These return 0, or -1 with errno set. */

/* The name is copied. EINVAL if it is NULL or empty; ENOMEM. The stop is due even then. */
int ompact_region_start(const char *name);

/* Stops this thread's innermost region. EINVAL if it is in none. */
int ompact_region_stop(void);

/*
 * `region` is a name, or several that nest as in "solve/step". Where regions of that name lie in
 * several places, their counts are added up and the highest peak is given.
 *
 * `source` is "malloc", "new", "openmp", "memkind" or one kind as in "memkind/hbw", "gpu" or one of
 * "gpu/device", "gpu/host" and "gpu/managed"; or "total" (or NULL), where a block that passes
 * through several of them counts once.
 *
 * ENOENT if no such region was ever started; EINVAL for an unknown source; ENOTSUP if the
 * process's malloc cannot be seen, so that zeros would prove nothing.
 */
int ompact_region_read(const char *region, const char *source, struct ompact_usage *usage);

/* Prints the tree of all regions. */
void ompact_region_report(FILE *stream);

#ifdef __cplusplus
}
#endif

#endif

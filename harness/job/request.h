/* What a job's process is asked to do, and the ways in which it can end. */
#ifndef HARNESS_JOB_REQUEST_H
#define HARNESS_JOB_REQUEST_H

#include "harness/omp/api.h"

enum { TASK_NAME_MAX = 32 };

struct job_request {
    char task[TASK_NAME_MAX];
    struct omp_api api; /* The numbers, the level and the routines to bind. */
    size_t area_size;
    double timeout;
    size_t progress_offset;   /* If not 0, the job is stopped once the count there stands still. */
    size_t memory;            /* How much it may keep resident. */
    bool has_shadow;          /* A sanitizer keeps memory of its own for each byte of a block. */
    uintptr_t counter_writer; /* As for job_counters_watch. */
};

enum job_ending {
    JOB_RETURNED, /* The task came back. */
    JOB_EXITED,   /* Something called exit. */
    JOB_SIGNALLED,
    JOB_TIMED_OUT,
    JOB_UNAVAILABLE, /* The subject cannot be had in this setting; the output says why. */
    JOB_BROKEN,      /* Our fault; the output says why. */
};

/* A job's status when TSan has met a race on a thread that was in no allocator routine. */
enum { EXIT_RACE_OUTSIDE_CALLS = 67 };

/* A line in Valgrind's log: what stands before the last one is not the job's. */
#define MEMCHECK_START_MARK "ompact: the job starts here\n"

#endif

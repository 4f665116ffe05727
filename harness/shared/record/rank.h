#ifndef HARNESS_SHARED_RECORD_RANK_H
#define HARNESS_SHARED_RECORD_RANK_H

#include <stdlib.h>

/* The rank that mpirun or srun gave this process, or -1. */
static inline int rank_from_environment(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");

    if (rank == NULL)
        rank = getenv("PMIX_RANK");
    if (rank == NULL)
        rank = getenv("PMI_RANK");
    if (rank == NULL && getenv("SLURM_STEP_ID") != NULL) /* A batch script is no rank. */
        rank = getenv("SLURM_PROCID");
    return rank == NULL ? -1 : (int)strtol(rank, NULL, 10);
}

/* How many ranks the launcher says there are, or -1. */
static inline int rank_count_from_environment(void)
{
    const char *count = getenv("OMPI_COMM_WORLD_SIZE");

    if (count == NULL)
        count = getenv("PMI_SIZE");
    if (count == NULL)
        count = getenv("SLURM_STEP_NUM_TASKS");
    return count == NULL ? -1 : (int)strtol(count, NULL, 10);
}

#endif

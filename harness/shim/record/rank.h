#ifndef HARNESS_SHIM_RECORD_RANK_H
#define HARNESS_SHIM_RECORD_RANK_H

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

#endif

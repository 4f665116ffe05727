#include "harness/shared/record/rank.h"

#include "harness/shared/macros.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Slurm numbers its batch, external and interactive steps above this. */
#define LAST_ORDINARY_STEP 0xfffffff0LL

/* A launcher passes on the variables of the one that started it, so the inner ones come first. */
static const struct launcher {
    const char *mark; /* Must be set as well. */
    const char *rank;
    const char *count;
    bool may_be_slurm; /* Its MPI plug-ins set the others' variables, even for a shell. */
} launchers[] = {
    { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false },
    { "MPI_LOCALRANKID", "PMI_ID", "PMI_SIZE", false }, /* MPICH with -pmi-port. */
    { "MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", false },
    { "FLUX_JOB_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", false },
    { "PALS_APID", "PALS_RANKID", "PMI_SIZE", true },
    { "PMIX_RANK", "PMIX_RANK", "PMI_SIZE", true },
    { "PMI_RANK", "PMI_RANK", "PMI_SIZE", true },
    { "SLURM_STEP_ID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true },
};

static long long number_in(const char *variable)
{
    const char *value = getenv(variable);

    return value == NULL || *value == '\0' ? -1 : strtoll(value, NULL, 10);
}

/* That of salloc, or of srun --pty; and no other launcher has started us from there. */
static bool is_in_slurm_shell(void)
{
    const char *pmix_job = getenv("PMIX_NAMESPACE");

    if (number_in("PMI_SIZE") > 1 || (pmix_job != NULL && strstr(pmix_job, "slurm") != pmix_job))
        return false;
    return number_in("SLURM_STEP_ID") > LAST_ORDINARY_STEP ||
           (getenv("SLURM_PTY_PORT") != NULL && number_in("SLURM_STEP_NUM_TASKS") == 1);
}

static const struct launcher *our_launcher(void)
{
    for (const struct launcher *one = launchers; one < launchers + COUNT_OF(launchers); one++)
        if (getenv(one->mark) != NULL && number_in(one->rank) >= 0)
            return one->may_be_slurm && is_in_slurm_shell() ? NULL : one;
    return NULL;
}

int rank_from_environment(void)
{
    const struct launcher *launcher = our_launcher();

    return launcher == NULL ? -1 : (int)number_in(launcher->rank);
}

int rank_count_from_environment(void)
{
    const struct launcher *launcher = our_launcher();

    if (launcher == NULL)
        return -1;

    const long long count = number_in(launcher->count);
    return (int)(count < 0 && launcher->may_be_slurm ? number_in("SLURM_STEP_NUM_TASKS") : count);
}

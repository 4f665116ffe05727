#include "harness/program/job_key.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/shared/random.h"
#include "harness/shared/record/kernel.h"

#include <stdlib.h>
#include <string.h>

static bool has_our_value(const struct strings *environment, const char *name)
{
    if (getenv(name) == NULL)
        return true;

    AUTO_FREE char *ours = format_string("%s=%s", name, getenv(name));
    return strings_contain(environment, ours);
}

/* Whether it was started as the same rank as we were, as a wrapper script is. */
static bool is_of_our_rank(pid_t process)
{
    static const char *const variables[] = { "PMI_RANK",        "PMI_ID",
                                             "PMI_SIZE",        "PMI_FD",
                                             "PMI_PORT",        "PMIX_RANK",
                                             "MPI_LOCALRANKID", "OMPI_COMM_WORLD_RANK" };
    AUTO_FREE char *path = format_string("/proc/%d/environ", process);
    AUTO_STRINGS struct strings environment = { 0 };
    bool same = file_read_strings(path, 16 * MIB, &environment, NULL);

    for (size_t i = 0; same && i < COUNT_OF(variables); i++)
        same = has_our_value(&environment, variables[i]);
    return same;
}

/* 0 if it has none that we can see. */
static pid_t parent_of(pid_t process)
{
    AUTO_FREE char *path = format_string("/proc/%d/status", process);
    char status[4 * KIB];

    file_read_start(path, status, sizeof status);
    return (pid_t)number_after(status, "\nPPid:");
}

/* A launcher that names no job at least starts all of a node's ranks from one process. */
static uint64_t key_of_starter(void)
{
    struct process_stats stats = { 0 };
    pid_t starter = getppid();

    for (pid_t above; is_of_our_rank(starter) && (above = parent_of(starter)) > 0;)
        starter = above;
    kernel_process_stats(starter, &stats);
    return random_mix(random_mix((uint64_t)starter) + stats.started);
}

uint64_t job_key(void)
{
    static const char *const names[] = { "PMIX_NAMESPACE",     "OMPI_MCA_ess_base_jobid",
                                         "PMIX_SERVER_TMPDIR", "SLURM_STEP_ID",
                                         "PMI_JOBID",          "FLUX_JOB_ID",
                                         "PALS_APID" };
    uint64_t key = 0;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (getenv(names[i]) != NULL)
            key = hash_text(key + i + 1, getenv(names[i]));
    }
    /* MPICH's launcher names none, so any name is that of a job around it. */
    if (key == 0 || getenv("MPI_LOCALRANKID") != NULL)
        key += key_of_starter();
    return hash_text(key, or_empty(getenv("SLURM_JOB_ID")));
}

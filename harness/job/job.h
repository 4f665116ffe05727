/* The other side of the runner: what runs in a job's own process. */
#ifndef HARNESS_JOB_JOB_H
#define HARNESS_JOB_JOB_H

#include "harness/base/text.h"
#include "harness/base/time_limit.h"
#include "harness/omp/api.h"
#include "harness/shared/control.h"
#include "harness/shared/setting.h"

struct job_context {
    const struct omp_api *api; /* Loaded, but not yet called. */
    const struct shim_control *shim;
    enum setting setting;
    bool under_valgrind;
    bool has_shadow;               /* As in the request. */
    double time_limit;             /* In seconds. */
    struct time_limit *first_half; /* Of that limit. */
    void *area;
};

typedef void job_task(const struct job_context *job);

void job_task_register(const char *name, job_task *task);

/* JOB_TASK(name) { ... } defines what a job with that task does; it sees `job`. */
#define JOB_TASK(name)                                                    \
    static void name##_task(const struct job_context *job);               \
    __attribute__((constructor)) static void register_##name##_task(void) \
    {                                                                     \
        job_task_register(#name, name##_task);                            \
    }                                                                     \
    static void name##_task(const struct job_context *job)

/* Call it once the subject has started up: Valgrind's earlier findings are then not the job's. */
void job_start_memcheck(void);

/* Whether the machine has refused this process something. What it does from then on is void. */
bool job_was_refused(void);

/* Ends the job from any depth or thread, as if the task had returned. */
_Noreturn void job_finish(void);

#endif

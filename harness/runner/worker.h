/* The other side of the runner: what runs in a job's own process. */
#ifndef HARNESS_RUNNER_WORKER_H
#define HARNESS_RUNNER_WORKER_H

#include "harness/shim/control.h"
#include "harness/shim/setting.h"
#include "harness/subject/api.h"

struct worker {
    const struct omp_api *api; /* Loaded, but not yet called. */
    const struct shim_control *shim;
    enum setting setting;
    bool under_valgrind;
    void *area;
    size_t area_size;
};

typedef void worker_task(const struct worker *worker);

void worker_register(const char *name, worker_task *task);

/* WORKER_TASK(name) { ... } defines what a job with that task does; it sees `worker`. */
#define WORKER_TASK(name)                                                 \
    static void name##_task(const struct worker *worker);                 \
    __attribute__((constructor)) static void register_##name##_task(void) \
    {                                                                     \
        worker_register(#name, name##_task);                              \
    }                                                                     \
    static void name##_task(const struct worker *worker)

/* Call it once the subject has started up: Valgrind's earlier findings are then not the job's. */
void worker_start_memcheck(void);

/* Ends the job from any depth or thread, as if the task had returned. */
_Noreturn void worker_finish(void);

/* The hidden subcommand that the runner starts. */
int worker_main(int argc, char **argv);

#endif

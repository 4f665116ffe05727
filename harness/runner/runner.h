/*
 * Runs jobs side by side, each in a process of its own with a subject loaded above the shim.
 * Whatever the subject does there, the job ends and nothing is left behind. Single-threaded.
 */
#ifndef HARNESS_RUNNER_RUNNER_H
#define HARNESS_RUNNER_RUNNER_H

#include "harness/base/child.h"
#include "harness/job/request.h"
#include "harness/shared/resource.h"
#include "harness/shared/setting.h"
#include "harness/subject/subject.h"

struct runner_options {
    unsigned jobs;     /* 0: one per processor. */
    double timeout;    /* Seconds per job, not counting waits for a processor. 0: the default. */
    size_t job_memory; /* What a job may keep resident. 0: the default. */
    bool valgrind;
    struct strings variables; /* NAME=value, for every job. They have to outlive the runner. */
};

struct job_end {
    const struct job *job;
    enum job_ending how;
    struct child_ending process; /* If it exited, was signalled or timed out. */
    const void *area;   /* As the job left it. The subject may have written over any of it. */
    const char *stack;  /* As job/stack.h describes it; or NULL. */
    const char *output; /* The last few KiB of standard output and error. */
    /* With JOB_TIMED_OUT: it was not waited for, since it stood where others have hung. */
    bool stood_still;
    bool may_have_paused; /* But it had come there by another way. */
    bool worker_died;     /* With JOB_BROKEN. A subject that is preloaded can cause that. */

    /* What the machine refused the job, as runner_describe_limit words it; or NULL. */
    const char *limit;

    /* Under Valgrind, what it found after job_start_memcheck. */
    size_t memcheck_leaked_bytes;
    const char *memcheck_log; /* Never NULL. */
};

struct job {
    const struct subject *subject;
    enum setting setting;
    const char *task; /* The name in a JOB_TASK. */

    /* The task gets area_size bytes of shared memory: a copy of the input, then zeros. */
    const void *input;
    size_t input_size;
    size_t area_size;

    const char *variable;       /* NAME=value, set before a fresh process starts; or NULL. */
    const char *other_variable; /* Likewise, but a literal, which is not copied. */
    double timeout; /* Replaces the runner's if not 0. The runner allows for Valgrind. */

    /* Of an unsigned in the area that counts its calls; or 0. See runner/hangs.h for its use. */
    size_t progress_offset;

    /* The subject may not even load: keep it, and Valgrind, out of the long-lived worker. */
    bool first_load;

    /* Any other job that met a limit ends as JOB_UNAVAILABLE, with the limit as its output. */
    bool handles_limits;
    bool fills_memory; /* On purpose, so its memory is not capped. */

    /* Called once, in no particular order, unless interrupted. It may submit more jobs. */
    void (*finished)(const struct job_end *end, void *context);
    void *context;
};

struct runner;

/*
 * One at a time. Until runner_destroy, SIGINT, SIGTERM and SIGHUP interrupt the runner.
 * It raises the soft limits of this process for good.
 */
struct runner *runner_create(const struct runner_options *options);
void runner_destroy(struct runner *runner);

/* Copies the job and its input. Outside a `finished`, it waits until the job has started. */
void runner_submit(struct runner *runner, const struct job *job);

/* Waits until every job has finished. */
void runner_drain(struct runner *runner);

/* The user's limit is taken as it is. Any other is scaled for Valgrind, a guest or a sanitizer. */
double job_limit_seconds(const struct runner_options *options, const struct job *job);

/* Names the limit and how to lift it, as the reason for a skip. The runner owns the text. */
const char *runner_describe_limit(const struct runner *runner, enum resource resource);

unsigned runner_width(const struct runner *runner);
const struct strings *runner_variables(const struct runner *runner);

/* The signal that interrupted, or 0. Jobs are dropped from then on: report what there is. */
int runner_interrupted(void);

static inline bool job_began(const struct job_end *end)
{
    return end->how != JOB_UNAVAILABLE && end->how != JOB_BROKEN;
}

/* Whether the subject's sanitizer ended it, which no rule allows. The output has the report. */
bool job_met_sanitizer(const struct job_end *end);

/* Whether that was TSan, on a thread that was in no allocator routine. It accuses no rule. */
bool job_met_race_outside_calls(const struct job_end *end);

#define SANITIZER_OUTSIDE_TEXT \
    "the sanitizer objects to what the runtime does outside its allocator routines"

/* "was killed by SIGSEGV", "exited with status 1", "did not end within 10 s". Free it. */
char *job_end_describe(const struct job_end *end);

#endif

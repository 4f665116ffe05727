#include "harness/job/process.h"

#include "harness/base/memory.h"
#include "harness/job/counters.h"
#include "harness/job/load.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

static struct named_task {
    const char *name;
    job_task *run;
} * tasks;
static size_t task_count;

static struct job_status *shared_status;
static const struct shim_control *shim;
static size_t leaked_at_start;

void job_task_register(const char *name, job_task *task)
{
    *APPEND(tasks, task_count) = (struct named_task){ name, task };
}

static _Noreturn void conclude(enum job_ending how)
{
    job_counters_write();
    fflush(stdout);
    shared_status->how = how;
    shared_status->concluded = true;
    _exit(0); /* The subject's exit handlers are not the job's business. */
}

static _Noreturn void cannot_run(enum job_ending how, const char *why)
{
    fputs(why, stderr);
    conclude(how);
}

/* As of the last leak check. */
static size_t leaked_bytes(void)
{
    unsigned long lost = 0;
    unsigned long ignored = 0;

    VALGRIND_COUNT_LEAKS(lost, ignored, ignored, ignored);
    (void)ignored;
    return lost;
}

void job_start_memcheck(void)
{
    if (!RUNNING_ON_VALGRIND)
        return;
    VALGRIND_DO_QUICK_LEAK_CHECK;
    leaked_at_start = leaked_bytes();
    VALGRIND_PRINTF(MEMCHECK_START_MARK);
}

bool job_was_refused(void)
{
    return shared_status->refusals != 0;
}

void job_finish(void)
{
    if (RUNNING_ON_VALGRIND) {
        shim->prepare_leak_check();
        VALGRIND_DO_ADDED_LEAK_CHECK;

        const size_t leaked = leaked_bytes();
        shared_status->memcheck_leaked_bytes =
            leaked > leaked_at_start ? leaked - leaked_at_start : 0;
    }
    conclude(JOB_RETURNED);
}

static void note_fork(void)
{
    shared_status->forks[shared_status->fork_count++ % FORKS_KEPT] = getpid();
}

/* TSan calls this on the thread that met a race, under locks that its _exit would wait for. */
static void end_after_race(void)
{
    if (!shim->has_entered())
        syscall(SYS_exit_group, EXIT_RACE_OUTSIDE_CALLS);
}

/* A runtime's idle threads may race with each other while ours are in its allocator. */
static void tell_races_apart(void)
{
    typedef void callback_setter(void (*)(void));
    callback_setter *const set_death_callback =
        __extension__(callback_setter *) dlsym(RTLD_DEFAULT, "__sanitizer_set_death_callback");

    if (set_death_callback != NULL && dlsym(RTLD_DEFAULT, "__tsan_init") != NULL)
        set_death_callback(end_after_race);
}

static job_task *task_named(const char *name)
{
    for (size_t i = 0; i < task_count; i++)
        if (strcmp(tasks[i].name, name) == 0)
            return tasks[i].run;
    cannot_run(JOB_BROKEN, "the worker knows no such task");
}

/* Behind a closed page: a subject that overruns a block must crash, not erase the evidence. */
static void *map_area(int file, size_t size)
{
    const size_t page = (size_t)getpagesize();
    char *fence = mmap(NULL, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (fence == MAP_FAILED)
        return MAP_FAILED;
    return mmap(fence + page, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
}

void job_process_run(const struct job_setup *setup, const struct job_request *request,
                     int area_file, struct job_status *status)
{
    struct time_limit first_half = time_limit_start(getpid(), request->timeout / 2);

    shared_status = status;
    shim = setup->shim;
    shim->report_refusals_in(&status->refusals);
    pthread_atfork(NULL, NULL, note_fork);

    job_task *task = task_named(request->task);
    void *area = map_area(area_file, request->area_size);
    if (area == MAP_FAILED)
        cannot_run(JOB_BROKEN, strerror(errno));
    close(area_file);

    static struct omp_api api;
    api = request->api;

    const char *complaint = api_load(&api, setup->path, setup->host_path);
    if (complaint != NULL)
        cannot_run(JOB_UNAVAILABLE, complaint);
    if (request->has_shadow)
        tell_races_apart();
    job_counters_watch(api.library, request->counter_writer, setup->shim);

    task(&(struct job_context){ .api = &api,
                                .shim = setup->shim,
                                .setting = setup->setting,
                                .under_valgrind = RUNNING_ON_VALGRIND != 0,
                                .has_shadow = request->has_shadow,
                                .time_limit = request->timeout,
                                .first_half = &first_half,
                                .area = area });
    job_finish();
}

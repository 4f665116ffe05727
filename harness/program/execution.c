#include "harness/program/execution.h"

#include "harness/base/environment.h"
#include "harness/base/file.h"
#include "harness/base/leftovers.h"
#include "harness/base/memory.h"
#include "harness/base/path.h"
#include "harness/launch/launch.h"
#include "harness/program/view/view.h"
#include "harness/shared/record/kernel.h"
#include "harness/shared/record/rank.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void abandon(struct execution *execution, enum exit_status status, char *message)
{
    execution_close(execution);
    give_up(status, "%s", message);
}

/* LD_PRELOAD splits at spaces and colons, and the loader then goes on without the library. */
static void preload_subject(struct strings *environment, struct execution *execution)
{
    static const char link_name[] = "ompact-subject.so";
    const char *path = execution->plan->subject->path;
    AUTO_FREE char *link = format_string("%s/%s", execution->scratch, link_name);

    if (strpbrk(path, " :") == NULL) {
        environment_prepend(environment, "LD_PRELOAD", path);
    } else if (symlink(path, link) == 0) {
        environment_prepend(environment, "LD_LIBRARY_PATH", execution->scratch);
        environment_prepend(environment, "LD_PRELOAD", link_name);
    } else {
        abandon(execution, EXIT_HARNESS_BROKE,
                format_string("cannot make %s: %s", link, strerror(errno)));
    }
}

static struct strings environment_for(struct execution *execution)
{
    struct strings environment = environment_copy();
    AUTO_FREE char *run =
        format_string("%u", record_ref_of(execution->node.record, execution->run));
    const char *users_preload = getenv("LD_PRELOAD");
    char *error = NULL;

    environment_remove(&environment, "LD_PRELOAD");
    if (execution->plan->subject != NULL)
        preload_subject(&environment, execution);
    if (!shim_add_to_program_environment(&environment, execution->plan->setting, execution->scratch,
                                         &error))
        abandon(execution, EXIT_NOTHING_JUDGED, error);
    if (!view_make(execution->plan, execution->scratch, &environment, &error))
        abandon(execution, EXIT_HARNESS_BROKE, error);

    AUTO_FREE char *ours = xstrdup(environment_get(&environment, "LD_PRELOAD"));
    environment_set(&environment, RECORD_PRELOAD_VARIABLE, ours);
    if (users_preload != NULL) {
        environment_set(&environment, "LD_PRELOAD", users_preload);
        environment_prepend(&environment, "LD_PRELOAD", ours);
    }
    /* AddressSanitizer works behind our library, but would refuse to start there. */
    environment_prepend(&environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    environment_set(&environment, RECORD_PATH_VARIABLE, execution->node.path);
    environment_set(&environment, RECORD_RUN_VARIABLE, run);
    return environment;
}

static bool is_gone(const struct record_process *process)
{
    struct process_stats stats;

    return !kernel_process_stats(process->pid, &stats);
}

static void settle_for_the_dead(const struct execution *execution)
{
    watcher_finish(execution->watcher);
    if (execution->end.process.signal != 0)
        execution->node.record->cut_short = true;
}

/*
 * When one rank fails, mpirun sends SIGKILL to the others' process groups, often with no time to
 * write a report. This returns false at once, and true in a second process if we die too early.
 */
static bool start_backup_reporter(struct execution *execution)
{
    int ends[2];
    char byte;

    execution->backup_reporter = child_fork(ends);
    execution->backup_pipe = ends[1];
    if (execution->backup_reporter != 0) {
        close(ends[0]);
        return false;
    }
    setsid();
    close(ends[1]);
    read_all(ends[0], &byte, 1); /* Nothing is ever written: the pipe ends when we die. */
    return true;
}

/* The program dies with the command, though not in the same instant. Its children may live on. */
static void take_over(struct execution *execution)
{
    enum { MOST_NAPS = 100, NAP_MICROSECONDS = 5000 };
    const struct record *record = execution->node.record;
    int naps = 0;

    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        while (execution_includes(execution, process) && !is_gone(process) && naps++ < MOST_NAPS)
            usleep(NAP_MICROSECONDS);
    }
    execution->end = (struct program_end){ .process = child_ending_of(W_EXITCODE(0, SIGKILL)),
                                           .interrupted_by = SIGKILL };
}

static void require_room(struct execution *execution)
{
    if (execution->node.record->lacked_room)
        abandon(execution, EXIT_HARNESS_BROKE,
                format_string("there was no room left for %s, so the program's memory went "
                              "uncounted: make room there%s",
                              execution->node.path, execution->rank < 0 ? ", or set TMPDIR" : ""));
}

static void note_end(struct execution *execution, struct program_end end)
{
    execution->end = end;
    if (end.start_error != 0)
        abandon(execution, EXIT_BAD_INPUT,
                format_string("cannot run %s: %s", execution->plan->program[0],
                              strerror(end.start_error)));
    require_room(execution);
    if (execution->run->lacked_libfiu)
        abandon(execution, EXIT_HARNESS_BROKE,
                xstrdup("the program ran without its faults, since libfiu.so.0 was not loaded: add "
                        "its folder to LD_LIBRARY_PATH, and leave it in LD_PRELOAD"));
}

static void run_in_foreground(struct execution *execution)
{
    AUTO_STRINGS struct strings environment = environment_for(execution);

    note_end(execution,
             program_run(execution->plan->program, environment.items, execution->watcher));
}

static struct execution open_execution(const struct run_plan *plan, int rank)
{
    struct execution execution = {
        .plan = plan, .id = getpid(), .rank = rank, .scratch = path_make_scratch()
    };

    execution.node = node_open(plan, rank < 0 ? execution.scratch : NULL);
    record_lock(execution.node.record);
    execution.run = record_allocate(execution.node.record, sizeof(*execution.run));
    record_unlock(execution.node.record);
    require_room(&execution);
    if (execution.run == NULL)
        abandon(&execution, EXIT_HARNESS_BROKE, format_string("the node's record is full"));
    memcpy(execution.run, &plan->run, sizeof(*execution.run));
    execution.watcher = watcher_create(execution.node.record, execution.run);
    return execution;
}

struct execution execution_run(const struct run_plan *plan)
{
    struct execution execution = open_execution(plan, rank_from_environment());

    if (start_backup_reporter(&execution))
        take_over(&execution);
    else
        run_in_foreground(&execution);
    settle_for_the_dead(&execution);
    return execution;
}

struct execution execution_try(const struct run_plan *plan, double timeout)
{
    struct execution execution = open_execution(plan, -1);
    AUTO_STRINGS struct strings environment = environment_for(&execution);

    execution.log = format_string("%s/output", execution.scratch);
    execution.supervisor = supervisor_start(plan->program, environment.items, execution.log,
                                            timeout, execution.watcher);
    return execution;
}

void execution_await(struct execution *execution)
{
    note_end(execution, supervisor_await(execution->supervisor));
    settle_for_the_dead(execution);
}

bool execution_includes(const struct execution *execution, const struct record_process *process)
{
    return process != NULL && record_at(execution->node.record, process->run) == execution->run;
}

void execution_close(struct execution *execution)
{
    struct record *record = execution->node.record;

    RECORD_EACH (const struct record_process, process, record, record->processes, next) {
        if (execution_includes(execution, process) && is_gone(process))
            leftovers_remove_registration(process->pid);
    }
    watcher_destroy(execution->watcher);
    node_close(&execution->node);
    path_remove_tree(execution->scratch);
    free(execution->scratch);
    free(execution->log);
    if (execution->backup_reporter != 0) {
        kill(execution->backup_reporter, SIGKILL);
        waitpid(execution->backup_reporter, NULL, 0);
        close(execution->backup_pipe);
    }
}

/* Joining the run, and following the process through fork and to its end. */
#include "harness/shim/tracer/session.h"

#include "harness/observe/regions.h"
#include "harness/shared/record/holders.h"
#include "harness/shared/record/rank.h"
#include "harness/shim/capacity/capacity.h"
#include "harness/shim/capacity/threads.h"
#include "harness/shim/capacity/transaction.h"
#include "harness/shim/core/faults.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/leaks.h"
#include "harness/shim/tracer/lost.h"
#include "harness/shim/tracer/origin.h"
#include "harness/shim/tracer/placement.h"
#include "harness/shim/tracer/requests.h"
#include "harness/shim/tracer/stack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

struct session session;

static PER_THREAD struct record_process *child;

/* With the lock held. It is not part of the run until it is enrolled. */
static struct record_process *new_process(record_ref program)
{
    struct record_process *process = record_allocate(session.record, sizeof(*process));

    if (process != NULL) {
        process->run = record_ref_of(session.record, session.run);
        process->program = program;
        process->rank = rank_from_environment();
    }
    return process;
}

/* Where Yama lets only ancestors attach. */
static void let_debugger_in(void)
{
    if (session.run->debugger != 0)
        prctl(PR_SET_PTRACER, session.run->debugger, 0, 0, 0);
}

static void add_to_record(struct record_process *process, pid_t pid)
{
    struct process_stats stats = { 0 };

    process->pid = pid;
    kernel_process_stats(process->pid, &stats);
    process->started = stats.started;
    process->is_forked = stats.is_forked;
    process->next = session.record->processes;
    session.record->processes = record_ref_of(session.record, process);
}

/* The program that ran exec had our pid, and its memory is gone. */
static void retire_predecessor(void)
{
    RECORD_EACH (struct record_process, holder, session.record, session.record->holders,
                 next_holder) {
        if (holder->pid == getpid()) {
            holder_write_off(&(struct holder){ session.record, holder });
            findings_settle(session.record);
            return;
        }
    }
}

static void *room_for_region(size_t size)
{
    record_lock(session.record);
    void *room = record_allocate(session.record, size);
    record_unlock(session.record);
    return room;
}

/* A child must stop counting into its parent's tree, even if the record has no room for its own. */
static void count_regions(struct record_process *process)
{
    const struct region *root = process ? regions_start_over(room_for_region) : NULL;

    if (root != NULL)
        process->regions = record_ref_of(session.record, root);
    else
        regions_start_over(NULL);
}

static void before_fork(void)
{
    child = NULL;
    if (session.process == NULL)
        return;
    shim_quiet_begin();
    record_lock(session.record);
    child = new_process(session.process->program);
    record_unlock(session.record);
    if (child != NULL) {
        child->is_tool = session.process->is_tool;
        session.run->unborn++;
    }
    capacity_before_fork(child);
    shim_quiet_end();
}

/* Whichever of the two runs first does it: a child shares pages before it runs, and may never. */
static void enrol_child(pid_t pid)
{
    if (child == NULL)
        return;

    const int saved_errno = errno;
    record_lock(session.record);
    if (child->pid == 0) {
        add_to_record(child, pid);
        if (child->chunks != 0)
            holder_join(&(struct holder){ session.record, child });
        session.run->unborn--;
    }
    record_unlock(session.record);
    errno = saved_errno;
}

static void in_parent(void)
{
    capacity_after_fork(child);
}

static void in_child(void)
{
    shim_quiet_begin();
    session.process = child;
    let_debugger_in();
    enrol_child(getpid());
    capacity_in_child(child);
    count_regions(child);
    shim_quiet_end();
}

/* The handlers are not told whether a child came. */
EXPORTED pid_t fork(void)
{
    const pid_t pid = NEXT(fork)();

    if (pid > 0)
        enrol_child(pid);
    if (pid < 0 && child != NULL) {
        capacity_after_failed_fork(child);
        session.run->unborn--;
    }
    return pid;
}

/* Not in a child of vfork, nor in a signal handler that has interrupted the shim. */
static bool may_finish(void)
{
    return session.process != NULL && session.process->pid == getpid() && shim_is_observing();
}

/* Once main has returned, the program's only frame is its entry point, the outermost of all. */
static bool is_called_by_program(const void *caller)
{
    struct backtrace backtrace;

    backtrace_take(&backtrace, caller);
    for (size_t i = 0; i + 1 < backtrace.length; i++) {
        const char *module = origin_of(backtrace.frames[i].address - 1).module;

        if (module != NULL && !origin_is_runtime_support(module))
            return true;
    }
    return false;
}

/* Registered before the C library's own handler, so it runs after every destructor. */
static void at_exit(int status, void *unused)
{
    (void)unused;
    if (!may_finish())
        return;
    shim_quiet_begin();
    if (status == 0)
        session.process->signal = 0; /* It recovered, then. */
    capacity_finish();
    if (session.run->finds_leaks) {
        /* err and error call exit inside the C library, past our wrapper. */
        if (status != 0 && is_called_by_program(__builtin_return_address(0)))
            session.process->bailed_out = true;
        leaks_record();
        lost_record();
    }
    session.process->exited = true;
    shim_quiet_end();
}

/* Returning from main does not come this way. */
EXPORTED void exit(int status)
{
    ucontext_t registers = { 0 }; /* They may hold the callers' only pointers to their blocks. */

    if (may_finish() && session.run->finds_leaks) {
        session.process->bailed_out = status != 0;
        getcontext(&registers);
        shim_quiet_begin();
        lost_note_exit(__builtin_return_address(0), &registers);
        shim_quiet_end();
    }
    NEXT(exit)(status);
    __builtin_unreachable();
}

void session_before_exec(void)
{
    if (!may_finish())
        return;
    shim_quiet_begin();
    capacity_look_thoroughly();
    shim_quiet_end();
}

static void at_hasty_exit(void)
{
    if (may_finish()) {
        shim_quiet_begin();
        capacity_finish();
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED void _Exit(int status)
{
    at_hasty_exit();
    NEXT(_Exit)(status);
    __builtin_unreachable();
}

EXPORTED void _exit(int status)
{
    _Exit(status);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Shells, launchers and the tools of a wrapper script are not what a fault is meant for. */
static void arm_faults(void)
{
    if (session.process->is_tool)
        return;
    if (session.run->fault_count > 0)
        fault_count_failures_in(&session.run->faults_fired);
    for (uint32_t i = 0; i < session.run->fault_count; i++)
        if (!fault_arm(&session.run->faults[i]))
            session.run->lacked_libfiu = true;
}

static bool attach(void)
{
    const char *path = getenv(RECORD_PATH_VARIABLE);
    const char *run = getenv(RECORD_RUN_VARIABLE);
    int descriptor = path == NULL || run == NULL ? -1 : open(path, O_RDWR | O_CLOEXEC);

    if (descriptor < 0)
        return false;

    const unsigned long offset = strtoul(run, NULL, 10);
    session.record = record_map(descriptor);
    if (session.record == NULL && errno == ENOMEM && offset > 0 && offset < RECORD_BYTES)
        kernel_call(SYS_pwrite64, descriptor, (long)&(bool){ true }, sizeof(bool),
                    (long)(offset + offsetof(struct record_run, lacked_address_space)), 0, 0);
    close(descriptor);
    if (session.record == NULL || offset == 0 || offset >= session.record->used)
        return false;
    session.run = record_at(session.record, (record_ref)offset);
    return true;
}

SHIM_STARTER(join_run, START_JOIN)
{
    if (!attach())
        return;

    const char *program = origin_program();
    let_debugger_in();
    record_lock(session.record);
    retire_predecessor();
    struct record_process *process = new_process(record_intern(session.record, program));
    if (process != NULL) {
        const char *named_hbw = getenv("MEMKIND_HBW_NODES");

        process->named_hbw = named_hbw != NULL ? record_intern(session.record, named_hbw) : 0;
        add_to_record(process, getpid());
    }
    record_unlock(session.record);
    if (process == NULL)
        return;

    transaction_start_process(session.record, process);
    if (!threads_start()) {
        transaction_start_process(session.record, NULL);
        return;
    }
    session.process = process;
    pthread_atfork(before_fork, in_parent, in_child);
    on_exit(at_exit, NULL);
    at_quick_exit(at_hasty_exit);
    process->is_tool =
        origin_is_launcher(program) || (origin_is_system(program) && !origin_has_runtime());
}

SHIM_STARTER(observe_run, START_OBSERVE)
{
    if (session.process == NULL)
        return;
    count_regions(session.process);
    requests_start();
    placement_start();
    arm_faults();
}

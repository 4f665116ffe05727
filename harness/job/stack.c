/* This runs in signal handlers, above a heap that may be ruined, so nothing here allocates. */
#include "harness/job/stack.h"

#include "harness/base/time_limit.h"
#include "harness/job/counters.h"

#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>
#include <valgrind/valgrind.h>

enum { FRAMES_MAX = 48, HANDLER_STACK_BYTES = 64 * 1024, PAUSE_MICROSECONDS = 1000 };

#define ASKING_SIGNAL (SIGRTMIN + 6)
#define ANSWER_SECONDS 0.25

static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL };

/* Of the threads of a job that hangs, the last of these is the likeliest to show why. */
enum relevance { ELSEWHERE = 1, IN_SUBJECT_UNASKED, IN_TEAM_ROUTINE, IN_CALL };

/* Shared by the worker and its job. NULL if there was no memory for it. */
static struct shared_stack {
    atomic_int process;
    atomic_int crash_signal;
    atomic_uint answers;
    atomic_bool is_locked;
    enum relevance relevance;
    char text[STACK_TEXT_MAX];
} * shared;

static const char *subject_paths[2];
static _Thread_local sigjmp_buf *way_out; /* While this thread is tracing. */

struct trace {
    bool has_begun; /* The frames of a signal's handler are behind. */
    bool has_reached_harness;
    size_t count;
    size_t first_in_subject; /* From 1, or 0. */
    const char *entry;       /* The outermost function, if it is exported. */
    struct {
        const char *module;
        uintptr_t offset;
    } frames[FRAMES_MAX];
};

static bool is_subject(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(subject_paths); i++)
        if (subject_paths[i] != NULL && strcmp(subject_paths[i], module) == 0)
            return true;
    return false;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct trace *trace = argument;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    struct link_map *module = NULL;
    Dl_info info;

    address += interrupted != 0; /* As if it were a return address. */
    trace->has_begun |= interrupted != 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers. */
    if (!trace->has_begun ||
        !dladdr1((void *)(address - 1), &info, (void **)&module, RTLD_DL_LINKMAP))
        return _URC_NO_REASON;
    if (module->l_name[0] == '\0') {
        trace->has_reached_harness = trace->count > 0 || interrupted;
        return trace->has_reached_harness ? _URC_END_OF_STACK : _URC_NO_REASON;
    }
    trace->frames[trace->count].module = module->l_name;
    trace->frames[trace->count++].offset = address - module->l_addr;
    trace->entry = info.dli_sname;
    if (trace->first_in_subject == 0 && is_subject(module->l_name))
        trace->first_in_subject = trace->count;
    return trace->count < FRAMES_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static enum relevance relevance_of(const struct trace *trace)
{
    if (trace->first_in_subject == 0)
        return ELSEWHERE;
    if (!trace->has_reached_harness)
        return IN_SUBJECT_UNASKED;
    return trace->entry && starts_with(trace->entry, "GOMP_") ? IN_TEAM_ROUTINE : IN_CALL;
}

/* Of what the subject called, such as abort, only the outermost frame is of interest. */
static void write_frames(const struct trace *trace)
{
    size_t length = 0;

    shared->text[0] = '\0';
    for (size_t i = trace->first_in_subject > 2 ? trace->first_in_subject - 2 : 0; i < trace->count;
         i++) {
        const size_t room = sizeof shared->text - length;
        const size_t added =
            (size_t)snprintf(shared->text + length, room, "%zx %s\n",
                             (size_t)trace->frames[i].offset, trace->frames[i].module);
        if (added >= room)
            break;
        length += added;
    }
    shared->text[length] = '\0';
}

/* A ruined stack makes the unwinder crash. The frames up to there still count. */
static void unwind(struct trace *trace)
{
    sigjmp_buf here;

    if (sigsetjmp(here, 0) == 0) {
        way_out = &here;
        _Unwind_Backtrace(add_frame, trace);
    }
    way_out = NULL;
}

static void record_this_thread(bool in_handler)
{
    struct trace trace = { .has_begun = !in_handler };

    unwind(&trace);
    while (atomic_exchange(&shared->is_locked, true))
        usleep(PAUSE_MICROSECONDS);
    if (relevance_of(&trace) > shared->relevance) {
        shared->relevance = relevance_of(&trace);
        write_frames(&trace);
    }
    shared->is_locked = false;
}

/* What the job forks has our handlers too. */
static bool is_the_job(void)
{
    return shared->process == getpid();
}

static _Noreturn void wait_for_the_end(void)
{
    for (;;)
        pause();
}

static void on_crash(int number)
{
    int none = 0;

    if (way_out != NULL)
        siglongjmp(*way_out, 1);
    if (is_the_job()) {
        if (!atomic_compare_exchange_strong(&shared->crash_signal, &none, number))
            wait_for_the_end();
        record_this_thread(true);
        job_counters_write();
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void on_asking(int number)
{
    (void)number;
    record_this_thread(true);
    shared->answers++;
    wait_for_the_end();
}

static void on_exit_called(void)
{
    if (is_the_job()) {
        record_this_thread(false);
        job_counters_write();
    }
}

void job_stack_reset(void)
{
    if (shared == NULL) {
        void *memory =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

        shared = memory != MAP_FAILED ? memory : NULL;
    }
    if (shared != NULL)
        memset(shared, 0, sizeof *shared);
}

void job_stack_watch(const char *path, const char *host_path)
{
    static char handler_stack[HANDLER_STACK_BYTES];
    const struct sigaction crash = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_NODEFER };
    struct sigaction earlier;

    /* Valgrind's log has the stack, but only if no handler takes the signal. */
    if (shared == NULL || RUNNING_ON_VALGRIND)
        return;
    subject_paths[0] = path;
    subject_paths[1] = host_path;
    sigaltstack(&(stack_t){ .ss_sp = handler_stack, .ss_size = sizeof handler_stack }, NULL);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        if (sigaction(crash_signals[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(crash_signals[i], &crash, NULL);
    sigaction(ASKING_SIGNAL, &(struct sigaction){ .sa_handler = on_asking }, NULL);
    atexit(on_exit_called);
    shared->process = getpid();
}

/* The folder has a link for each thread, besides the usual two. */
static unsigned count_threads(pid_t process)
{
    char path[sizeof "/proc/2147483647/task"];
    struct stat status;

    snprintf(path, sizeof path, "/proc/%d/task", process);
    return stat(path, &status) == 0 && status.st_nlink > 2 ? (unsigned)status.st_nlink - 2 : 1;
}

void job_stack_ask(pid_t process)
{
    if (shared == NULL || shared->process != process || shared->crash_signal != 0)
        return;

    /* These signals queue, and a thread that has taken one blocks the rest, so each gets one. */
    const unsigned threads = count_threads(process);
    for (unsigned i = 0; i < threads; i++)
        kill(process, ASKING_SIGNAL);

    struct time_limit limit = time_limit_start(process, ANSWER_SECONDS);
    while (shared->answers < threads && time_limit_left(&limit) > 0)
        usleep(PAUSE_MICROSECONDS);
}

void job_stack_take(char text[STACK_TEXT_MAX], struct child_ending *ending)
{
    if (shared == NULL)
        return;
    snprintf(text, STACK_TEXT_MAX, "%.*s", STACK_TEXT_MAX - 1, shared->text);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        if (shared->crash_signal == crash_signals[i])
            *ending = (struct child_ending){ .exit_status = EXIT_SIGNALLED + crash_signals[i],
                                             .signal = crash_signals[i] };
}

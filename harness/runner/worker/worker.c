#include "harness/runner/worker/worker.h"

#include "harness/base/clock.h"
#include "harness/base/leftovers.h"
#include "harness/base/resources.h"
#include "harness/base/sanitizer_report.h"
#include "harness/base/status.h"
#include "harness/base/time_limit.h"
#include "harness/job/debugger.h"
#include "harness/job/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READS_AFTER_END = 32, LOADING_PAUSES = 4, PAUSE_MILLISECONDS = 4 };
enum { FORK_SECONDS = 3, FORK_SECONDS_MAX = 3600 };
#define PAUSE_SECONDS 0.008

struct worker {
    struct job_setup setup;
    struct job_status *status;
    int signals; /* Readable when a child ends, or when we are told to. */
    uint64_t memory_kills_at_start;
};

/*
 * Keeps the end of what the job prints, or the start of a sanitizer's report. False once nothing
 * is left to read for now.
 */
static bool read_output(int descriptor, struct job_reply *reply)
{
    char all[2 * OUTPUT_KEPT + 1];
    size_t length = strlen(reply->output);
    const ssize_t got = read(descriptor, all + length, OUTPUT_KEPT);
    if (got <= 0)
        return false;

    memcpy(all, reply->output, length);
    for (const size_t end = length + (size_t)got; length < end; length++)
        if (all[length] == '\0')
            all[length] = '?';
    all[length] = '\0';

    const char *kept = sanitizer_report_in(all);
    if (kept == NULL)
        kept = all + (length > OUTPUT_KEPT ? length - OUTPUT_KEPT : 0);
    snprintf(reply->output, sizeof reply->output, "%.*s", OUTPUT_KEPT, kept);
    return true;
}

static bool has_ended(pid_t process)
{
    siginfo_t info = { 0 };

    return waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static bool told_to_stop(int signals)
{
    struct signalfd_siginfo info;

    return read(signals, &info, sizeof info) == sizeof info && info.ssi_signo != SIGCHLD;
}

struct progress {
    unsigned count;
    double since;
};

/* Loading the subject takes longer than any usual call. */
static bool stands_still(struct progress *progress, size_t offset)
{
    unsigned count = 0;

    if (pread(WORKER_AREA, &count, sizeof count, (off_t)offset) != sizeof count)
        return false;
    if (count != progress->count)
        *progress = (struct progress){ count, clock_seconds() };
    return clock_seconds() - progress->since > (count > 1 ? 1 : LOADING_PAUSES) * PAUSE_SECONDS;
}

enum watch_result { PROCESS_ENDED, TIME_RAN_OUT, STOOD_STILL, MEMORY_RAN_OUT, RUNNER_GONE };

static enum watch_result watch(const struct worker *worker, int output,
                               const struct job_request *request, struct job_reply *reply)
{
    enum { OUTPUT, SIGNALS, RUNNER };
    struct pollfd sources[] = { [OUTPUT] = { .fd = output, .events = POLLIN },
                                [SIGNALS] = { .fd = worker->signals, .events = POLLIN },
                                [RUNNER] = { .fd = WORKER_SOCKET, .events = POLLIN } };
    struct time_limit limit = time_limit_start(reply->process, request->timeout);
    struct progress progress = { .since = clock_seconds() };

    while (!has_ended(reply->process)) {
        const double left = time_limit_after_sleep(&limit);

        if (left <= 0 ||
            (request->progress_offset && stands_still(&progress, request->progress_offset))) {
            job_stack_ask(reply->process);
            return left <= 0 ? TIME_RAN_OUT : STOOD_STILL;
        }
        poll(sources, COUNT_OF(sources),
             request->progress_offset ? PAUSE_MILLISECONDS : (int)(left * 1000) + 1);
        if (sources[RUNNER].revents || (sources[SIGNALS].revents && told_to_stop(worker->signals)))
            return RUNNER_GONE;
        if (sources[OUTPUT].revents && !read_output(output, reply))
            sources[OUTPUT].fd = -1;
        /* A limit on addresses would not do: cases ask for gigabytes that they never touch. */
        if (resources_resident_bytes(reply->process) > request->memory)
            return MEMORY_RAN_OUT;
    }
    return PROCESS_ENDED;
}

static _Noreturn void become_job(const struct worker *worker, const struct job_request *request,
                                 const int output[2])
{
    sigset_t none;

    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(output[1], STDOUT_FILENO);
    dup2(output[1], STDERR_FILENO);
    close(output[0]);
    close(output[1]);
    close(worker->signals);
    close(WORKER_SOCKET);
    job_stack_watch(worker->setup.path, worker->setup.host_path);
    job_await_debugger();
    job_process_run(&worker->setup, request, WORKER_AREA, worker->status);
}

/* Ends the process and all that it started. Returns its wait status. */
static int clear_up(pid_t process, const struct job_status *shared)
{
    int status = 0;

    kill(process, SIGKILL);
    kill(-process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    leftovers_remove_registration(process);
    leftovers_end_children();
    for (unsigned i = 0; i < shared->fork_count && i < FORKS_KEPT; i++)
        leftovers_remove_registration(shared->forks[i]);
    return status;
}

static enum job_ending classify(const struct job_status *shared, struct child_ending ending)
{
    if (ending.time_limit > 0)
        return JOB_TIMED_OUT;
    if (ending.signal != 0)
        return JOB_SIGNALLED;
    return shared->concluded ? shared->how : JOB_EXITED;
}

static enum resource refused_resource(const struct worker *worker, enum watch_result result,
                                      struct child_ending ending)
{
    if (result == MEMORY_RAN_OUT)
        return RESOURCE_JOB_MEMORY;
    for (enum resource resource = RESOURCE_NONE + 1; resource < RESOURCE_COUNT; resource++)
        if (worker->status->refusals >> resource & 1)
            return resource;
    if (result != PROCESS_ENDED)
        return RESOURCE_NONE;
    if (ending.signal == SIGKILL && resources_memory_kills() != worker->memory_kills_at_start)
        return RESOURCE_MEMORY;
    return resource_behind_signal(ending.signal);
}

static void abandon_fork(int signal_number)
{
    static const char message[] = "a fork handler of the subject does not return";

    (void)signal_number;
    _exit(write(STDERR_FILENO, message, sizeof message - 1) > 0 ? EXIT_HARNESS_BROKE
                                                                : EXIT_FAILURE);
}

/* The handlers of a preloaded subject run here, where no job's time limit covers them. */
static pid_t fork_in_time(int output[2], double seconds)
{
    const sighandler_t earlier = signal(SIGALRM, abandon_fork);

    alarm(FORK_SECONDS + (unsigned)MIN(seconds, FORK_SECONDS_MAX));
    const pid_t process = child_try_fork(output);
    const int error = errno;

    alarm(0);
    signal(SIGALRM, earlier);
    errno = error;
    return process;
}

/* False if there is no one left to reply to. */
static bool serve(const struct worker *worker, const struct job_request *request,
                  struct job_reply *reply)
{
    int output[2];

    memset(reply, 0, sizeof *reply);
    job_stack_reset();
    *worker->status = (struct job_status){ 0 };
    reply->process = fork_in_time(output, request->timeout);
    if (reply->process < 0) {
        reply->how = JOB_UNAVAILABLE;
        reply->refused = resource_behind_error(errno);
        return true;
    }
    if (reply->process == 0)
        become_job(worker, request, output);
    close(output[1]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);

    const enum watch_result result = watch(worker, output[0], request, reply);
    reply->ending = child_ending_of(clear_up(reply->process, worker->status));
    reply->stood_still = result == STOOD_STILL;
    if (result == TIME_RAN_OUT || result == STOOD_STILL)
        reply->ending.time_limit = request->timeout;
    job_stack_take(reply->stack, &reply->ending);
    reply->how = classify(worker->status, reply->ending);
    reply->refused = refused_resource(worker, result, reply->ending);
    if (reply->how == JOB_RETURNED)
        reply->memcheck_leaked_bytes = worker->status->memcheck_leaked_bytes;
    for (int reads = 0; reads < READS_AFTER_END && read_output(output[0], reply);)
        reads++;
    close(output[0]);
    return result != RUNNER_GONE;
}

static struct job_setup read_setup(int argc, char **argv)
{
    const bool has_runner = fcntl(WORKER_SOCKET, F_GETFD) >= 0;

    for (enum setting setting = 0; has_runner && argc >= 3 && setting < SETTING_COUNT; setting++)
        if (strcmp(argv[1], setting_name(setting)) == 0)
            return (struct job_setup){ setting, argv[2], argv[3],
                                       dlsym(RTLD_DEFAULT, SHIM_CONTROL_SYMBOL) };
    give_up(EXIT_BAD_INPUT, "'worker' is only for ompact's own use");
}

/* Runtimes that were built for an older glibc need these, which would cost each job a search. */
static void load_parts_of_libc(void)
{
    static const char *const parts[] = { "libdl.so.2", "libpthread.so.0", "librt.so.1" };

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        dlopen(parts[i], RTLD_NOW | RTLD_LOCAL);
}

int worker_main(int argc, char **argv)
{
    const sigset_t held = signals_hold(HOLD_STOP | HOLD_CHILD, NULL);
    const struct worker worker = {
        .setup = read_setup(argc, argv),
        .status = mmap(NULL, sizeof *worker.status, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .signals = signalfd(-1, &held, SFD_NONBLOCK),
        .memory_kills_at_start = resources_memory_kills(),
    };
    if (worker.status == MAP_FAILED || worker.signals < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot set a worker up: %s", strerror(errno));
    if (worker.setup.shim == NULL)
        give_up(EXIT_HARNESS_BROKE, "the shim was not loaded");

    leftovers_forbid_core_files();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    load_parts_of_libc();
    worker.setup.shim->warm_up();

    struct job_request request;
    struct job_reply reply;
    while (recv(WORKER_SOCKET, &request, sizeof request, 0) == sizeof request &&
           serve(&worker, &request, &reply))
        send(WORKER_SOCKET, &reply, sizeof reply, MSG_NOSIGNAL);
    return EXIT_AS_EXPECTED;
}

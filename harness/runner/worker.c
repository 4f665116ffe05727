/* The long-lived worker: it forks each job's process and sees it to its end. */
#include "harness/job/job.h"

#include "harness/base/clock.h"
#include "harness/base/leftovers.h"
#include "harness/runner/job_process.h"
#include "harness/runner/time_limit.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READS_AFTER_END = 32, POLL_MILLISECONDS_MAX = 1000 };

struct server {
    struct assignment assignment;
    struct job_record *record;
    int signals; /* Readable when a child ends, or when we are told to. */
};

/* Keeps the end of what the job prints. False once nothing is left to read for now. */
static bool read_output(int descriptor, struct job_reply *reply)
{
    char chunk[OUTPUT_KEPT];
    const ssize_t got = read(descriptor, chunk, sizeof chunk);
    if (got <= 0)
        return false;

    const size_t added = (size_t)got;
    const size_t length = strlen(reply->output);
    const size_t kept = length + added > OUTPUT_KEPT ? OUTPUT_KEPT - added : length;

    memmove(reply->output, reply->output + length - kept, kept);
    for (size_t i = 0; i < added; i++)
        reply->output[kept + i] = (char)(chunk[i] == '\0' ? '?' : chunk[i]);
    reply->output[kept + added] = '\0';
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

enum watch_result { PROCESS_ENDED, TIME_RAN_OUT, RUNNER_GONE };

static enum watch_result watch(const struct server *server, int output, double limit,
                               struct job_reply *reply)
{
    enum { OUTPUT, SIGNALS, RUNNER };
    struct pollfd sources[] = { [OUTPUT] = { .fd = output, .events = POLLIN },
                                [SIGNALS] = { .fd = server->signals, .events = POLLIN },
                                [RUNNER] = { .fd = WORKER_SOCKET, .events = POLLIN } };
    const double started = clock_seconds();

    for (double next_look = started + limit; !has_ended(reply->process);) {
        const double now = clock_seconds();

        if (now >= next_look) {
            const double left = time_limit_left(reply->process, limit, now - started);
            if (left <= 0)
                return TIME_RAN_OUT;
            next_look = now + left;
        }
        poll(sources, COUNT_OF(sources),
             (int)fmin((next_look - now) * 1000 + 1, POLL_MILLISECONDS_MAX));
        if (sources[RUNNER].revents || (sources[SIGNALS].revents && told_to_stop(server->signals)))
            return RUNNER_GONE;
        if (sources[OUTPUT].revents && !read_output(output, reply))
            sources[OUTPUT].fd = -1;
    }
    return PROCESS_ENDED;
}

static _Noreturn void become_job(const struct server *server, const struct job_request *request,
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
    close(server->signals);
    job_process_run(&server->assignment, request, server->record);
}

/* Ends the process and all that it started. Returns its wait status. */
static int clear_up(pid_t process, const struct job_record *record)
{
    int status = 0;

    kill(process, SIGKILL);
    kill(-process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    leftovers_remove_registration(process);
    leftovers_end_children();
    for (unsigned i = 0; i < record->fork_count && i < FORKS_KEPT; i++)
        leftovers_remove_registration(record->forks[i]);
    return status;
}

static void classify(const struct job_record *record, int status, struct job_reply *reply)
{
    if (WIFSIGNALED(status)) {
        reply->how = JOB_SIGNALLED;
        reply->code = WTERMSIG(status);
    } else if (record->concluded) {
        reply->how = record->how;
        reply->memcheck_errors = record->memcheck_errors;
        reply->memcheck_leaked_bytes = record->memcheck_leaked_bytes;
    } else {
        reply->how = JOB_EXITED;
        reply->code = WEXITSTATUS(status);
    }
}

/* False if there is no one left to reply to. */
static bool serve(const struct server *server, const struct job_request *request,
                  struct job_reply *reply)
{
    int output[2];

    memset(reply, 0, sizeof *reply);
    *server->record = (struct job_record){ 0 };
    if (pipe(output) != 0 || (reply->process = fork()) < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot start a process: %s", strerror(errno));
    if (reply->process == 0)
        become_job(server, request, output);
    close(output[1]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);

    const enum watch_result result = watch(server, output[0], request->timeout, reply);
    classify(server->record, clear_up(reply->process, server->record), reply);
    if (result == TIME_RAN_OUT) {
        reply->how = JOB_TIMED_OUT;
        reply->code = (int)ceil(request->timeout);
    }
    for (int reads = 0; reads < READS_AFTER_END && read_output(output[0], reply);)
        reads++;
    close(output[0]);
    return result != RUNNER_GONE;
}

static struct assignment read_assignment(int argc, char **argv)
{
    const bool has_runner = fcntl(WORKER_SOCKET, F_GETFD) >= 0;

    for (enum setting setting = 0; has_runner && argc >= 3 && setting < SETTING_COUNT; setting++)
        if (strcmp(argv[1], setting_name(setting)) == 0)
            return (struct assignment){ setting, argv[2], argv[3],
                                        dlsym(RTLD_DEFAULT, SHIM_CONTROL_SYMBOL) };
    give_up(EXIT_BAD_INPUT, "'worker' is only for ompact's own use");
}

static int take_over_signals(void)
{
    sigset_t watched;

    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGHUP);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    return signalfd(-1, &watched, SFD_NONBLOCK);
}

int worker_main(int argc, char **argv)
{
    const struct server server = {
        .assignment = read_assignment(argc, argv),
        .record = mmap(NULL, sizeof *server.record, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .signals = take_over_signals(),
    };
    if (server.record == MAP_FAILED || server.signals < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot set a worker up: %s", strerror(errno));
    if (server.assignment.shim == NULL)
        give_up(EXIT_HARNESS_BROKE, "the shim was not loaded");

    leftovers_forbid_core_files();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    server.assignment.shim->warm_up();

    struct job_request request;
    struct job_reply reply;
    while (recv(WORKER_SOCKET, &request, sizeof request, 0) == sizeof request &&
           serve(&server, &request, &reply))
        send(WORKER_SOCKET, &reply, sizeof reply, MSG_NOSIGNAL);
    return EXIT_AS_EXPECTED;
}

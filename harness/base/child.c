#include "harness/base/child.h"

#include "harness/base/clock.h"
#include "harness/base/environment.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"
#include "harness/base/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

pid_t child_try_fork(int pipe_ends[2])
{
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        return -1;

    const pid_t pid = fork();
    if (pid < 0) {
        close(pipe_ends[0]);
        close(pipe_ends[1]);
    }
    return pid;
}

pid_t child_fork(int pipe_ends[2])
{
    const pid_t pid = child_try_fork(pipe_ends);

    if (pid < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot start a process: %s",
                resource_describe(resource_behind_error(errno)));
    return pid;
}

/* The copy lies above the numbers that descriptors are moved to. */
static int safe_copy(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, CHILD_FIRST_PASSED + CHILD_PASSED_MAX);
}

static void set_descriptors(const struct child_options *options)
{
    int copies[CHILD_PASSED_MAX];

    for (int i = 0; i < options->passed_count; i++)
        copies[i] = safe_copy(options->passed[i]);
    if (options->output != NULL) {
        dup2(*options->output, STDOUT_FILENO);
        dup2(*options->output, STDERR_FILENO);
        if (!options->keeps_input)
            dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    for (int i = 0; i < options->passed_count; i++)
        dup2(copies[i], CHILD_FIRST_PASSED + i);
}

static _Noreturn void become(const struct child_options *options, pid_t parent, int error_pipe)
{
    if (options->dies_with_us && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        _exit(EXIT_HARNESS_BROKE);
    if (options->group == CHILD_IN_OWN_GROUP)
        setpgid(0, 0);
    if (options->group == CHILD_IN_OWN_SESSION)
        setsid();
    if (options->prepare != NULL)
        options->prepare();
    set_descriptors(options);
    execvpe(options->path ? options->path : options->argv[0], options->argv,
            options->environment ? options->environment : environ);

    const int cause = errno;
    write_all(error_pipe, &cause, sizeof cause);
    _exit(EXIT_HARNESS_BROKE);
}

pid_t child_spawn(const struct child_options *options)
{
    const pid_t parent = getpid();
    int error_pipe[2];
    int cause = 0;
    const pid_t pid = options->may_be_refused ? child_try_fork(error_pipe) : child_fork(error_pipe);

    if (pid < 0)
        return CHILD_REFUSED;
    if (pid == 0)
        become(options, parent, safe_copy(error_pipe[1]));
    close(error_pipe[1]);

    const bool failed = read_all(error_pipe[0], &cause, sizeof cause);
    close(error_pipe[0]);
    if (!failed)
        return pid;
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    errno = cause;
    return -1;
}

/* False if time ran out first. A wait that took too long was one in which we were stopped. */
static bool read_to_end(int descriptor, double left, struct text *output)
{
    for (;;) {
        const double began = clock_seconds();
        const double wait = MIN(left, 1);
        struct pollfd readable = { .fd = descriptor, .events = POLLIN };
        char chunk[4 * KIB];

        if (left <= 0)
            return false;

        const int ready = poll(&readable, 1, (int)(wait * 1000) + 1);
        left -= MIN(clock_seconds() - began, wait);
        if (ready <= 0)
            continue;

        const ssize_t got = read(descriptor, chunk, sizeof chunk);
        if (got <= 0)
            return true;
        if (output->length < MIB)
            text_add_bytes(output, chunk, (size_t)got);
    }
}

int child_capture(char *const argv[], double seconds, struct text *output)
{
    AUTO_FREE char *path = path_of_program(argv[0]);
    AUTO_STRINGS struct strings environment = environment_copy();
    int ends[2];

    if (path == NULL || pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    environment_set(&environment, "LC_ALL", "C");

    const pid_t child = child_spawn(&(struct child_options){
        .path = path, .argv = argv, .environment = environment.items, .output = &ends[1] });
    close(ends[1]);

    int status = -1;
    if (child > 0) {
        const bool ended = read_to_end(ends[0], seconds, output);

        if (!ended)
            kill(child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, ended ? &status : NULL, 0));
    }
    close(ends[0]);
    return status;
}

bool child_ask(void (*work)(const char *question, void *answer), const char *question, void *answer,
               size_t size)
{
    int ends[2];
    const pid_t child = child_fork(ends);

    if (child == 0) {
        work(question, answer);
        _exit(!write_all(ends[1], answer, size));
    }
    close(ends[1]);

    const bool has_answered = read_all(ends[0], answer, size);
    close(ends[0]);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return has_answered;
}

unsigned usable_processors(unsigned most)
{
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || (unsigned)CPU_COUNT(&allowed) > most)
        return most;
    return (unsigned)CPU_COUNT(&allowed);
}

struct child_ending child_ending_of(int wait_status)
{
    const int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

    return (struct child_ending){
        .exit_status = number != 0 ? EXIT_SIGNALLED + number : WEXITSTATUS(wait_status),
        .signal = number,
    };
}

char *describe_signal(int number)
{
    /* glibc knows these names only from 2.32. */
#define NAMED(signal) [signal] = #signal
    static const char *const names[NSIG] = {
        NAMED(SIGHUP),    NAMED(SIGINT),  NAMED(SIGQUIT),  NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT),   NAMED(SIGBUS),  NAMED(SIGFPE),   NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV),   NAMED(SIGUSR2), NAMED(SIGPIPE),  NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGSTKFLT), NAMED(SIGCHLD), NAMED(SIGCONT),  NAMED(SIGSTOP), NAMED(SIGTSTP),
        NAMED(SIGTTIN),   NAMED(SIGTTOU), NAMED(SIGURG),   NAMED(SIGXCPU), NAMED(SIGXFSZ),
        NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGWINCH), NAMED(SIGPOLL), NAMED(SIGPWR),
        NAMED(SIGSYS),
    };
#undef NAMED
    const char *name = number > 0 && number < NSIG ? names[number] : NULL;

    return name != NULL ? format_string("%s", name) : format_string("signal %d", number);
}

char *child_ending_describe(struct child_ending ending)
{
    if (ending.time_limit > 0)
        return format_string("did not end within %g s", ending.time_limit);
    if (ending.signal == 0)
        return format_string("exited with status %d", ending.exit_status);

    AUTO_FREE char *name = describe_signal(ending.signal);
    return format_string("was killed by %s", name);
}

static void add_unless_ignored(sigset_t *set, int number)
{
    struct sigaction action;

    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(set, number);
}

sigset_t signals_hold(unsigned groups, sigset_t *earlier)
{
    sigset_t held;

    sigemptyset(&held);
    for (size_t i = 0; (groups & HOLD_STOP) && i < COUNT_OF(stop_signals); i++)
        add_unless_ignored(&held, stop_signals[i]);
    if (groups & HOLD_QUIT)
        add_unless_ignored(&held, SIGQUIT);
    if (groups & HOLD_USER) {
        add_unless_ignored(&held, SIGUSR1);
        add_unless_ignored(&held, SIGUSR2);
    }
    if (groups & HOLD_CHILD) {
        signal(SIGCHLD, SIG_DFL);
        sigaddset(&held, SIGCHLD);
    }
    sigprocmask(SIG_BLOCK, &held, earlier);
    return held;
}

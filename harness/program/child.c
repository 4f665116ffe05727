#include "harness/program/child.h"

#include "harness/base/clock.h"
#include "harness/base/file.h"
#include "harness/base/leftovers.h"
#include "harness/base/path.h"
#include "harness/program/input.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ASK_PERSONALITY 0xffffffffU

static sigset_t awaited;
static sigset_t mask_at_start;

static void hold_signals(void)
{
    static const int passed_on[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 };
    struct sigaction action;

    if (sigismember(&awaited, SIGCHLD) == 1)
        return;
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, passed_on[i]);
    }
    sigprocmask(SIG_BLOCK, &awaited, &mask_at_start);
}

static void redirect_to(const char *log)
{
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);

    input_start_over();
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
}

static _Noreturn void become(const struct child *child, int error_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    /*
     * Neither may be left to chance: how much one touch makes resident, nor where in a page a block
     * starts, which memkind draws from an address. A container may refuse the second.
     */
    personality((unsigned long)personality(ASK_PERSONALITY) | ADDR_NO_RANDOMIZE);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (child->log != NULL) {
        setsid();
        leftovers_forbid_core_files();
        redirect_to(child->log);
    }
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &mask_at_start, NULL);
    execvpe(child->argv[0], child->argv, child->environment);

    int cause = errno;
    _exit(write(error_pipe, &cause, sizeof(cause)) < 0 ? EXIT_HARNESS_BROKE : EXIT_BAD_INPUT);
}

int fork_with_pipe(int ends[2])
{
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (pid < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot start a process: %s", strerror(errno));
    return pid;
}

static void start(const struct child *child, struct child_end *end)
{
    int error_pipe[2];

    end->pid = fork_with_pipe(error_pipe);
    if (end->pid == 0)
        become(child, error_pipe[1]);
    close(error_pipe[1]);
    if (read(error_pipe[0], &end->start_error, sizeof(end->start_error)) <= 0)
        end->start_error = 0;
    close(error_pipe[0]);
}

static int next_signal(double deadline, siginfo_t *cause)
{
    if (deadline == 0)
        return sigwaitinfo(&awaited, cause);

    double left = deadline > clock_seconds() ? deadline - clock_seconds() : 0;
    struct timespec limit = { (time_t)left, (long)((left - (double)(time_t)left) * 1e9) };
    return sigtimedwait(&awaited, cause, &limit);
}

/* Signals that are meant to stop us are passed on, or else they kill it, as the deadline does. */
static void wait_for(struct child_end *end, double deadline, bool passes_signals_on)
{
    while (waitpid(end->pid, &end->status, WNOHANG) == 0) {
        siginfo_t cause;
        int signal_number = next_signal(deadline, &cause);
        bool is_late = signal_number < 0 && errno == EAGAIN;

        if (signal_number == SIGCHLD || (signal_number < 0 && !is_late))
            continue;
        end->timed_out |= is_late;
        end->interrupted_by = is_late ? end->interrupted_by : signal_number;
        if (!passes_signals_on)
            kill(end->pid, SIGKILL);
        else if (cause.si_code != SI_KERNEL) /* The terminal's signals reach it by themselves. */
            kill(end->pid, signal_number);
        deadline = 0;
    }
}

struct child_end child_run(const struct child *child)
{
    struct child_end end = { 0 };
    double began = clock_seconds();

    hold_signals();
    if (child->log != NULL)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    start(child, &end);
    wait_for(&end, child->timeout > 0 ? began + child->timeout : 0, child->log == NULL);
    end.seconds = clock_seconds() - began;
    if (child->log != NULL)
        leftovers_end_children();
    return end;
}

struct supervisor supervisor_start(const struct child *child)
{
    int status_pipe[2];

    hold_signals();

    pid_t pid = fork_with_pipe(status_pipe);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);

        struct child_end end = child_run(child);
        _exit(write_all(status_pipe[1], &end, sizeof(end)) ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE);
    }
    close(status_pipe[1]);
    return (struct supervisor){ .pid = pid, .status_pipe = status_pipe[0] };
}

struct child_end supervisor_await(struct supervisor supervisor)
{
    struct child_end own = { .pid = supervisor.pid };
    struct child_end end;

    wait_for(&own, 0, true);
    if (read(supervisor.status_pipe, &end, sizeof(end)) != sizeof(end))
        end = (struct child_end){ .status = own.status, .interrupted_by = SIGKILL };
    close(supervisor.status_pipe);
    if (own.interrupted_by != 0 || supervisor.is_cancelled)
        end.interrupted_by = own.interrupted_by;
    return end;
}

void supervisor_cancel(struct supervisor *supervisor)
{
    supervisor->is_cancelled = true;
    kill(supervisor->pid, SIGTERM);
}

int child_exit_status(const struct child_end *end)
{
    return WIFSIGNALED(end->status) ? EXIT_SIGNALLED + WTERMSIG(end->status)
                                    : WEXITSTATUS(end->status);
}

char *describe_signal(int signal_number)
{
    const char *name = sigabbrev_np(signal_number);

    return name != NULL ? format_string("SIG%s", name) : format_string("signal %d", signal_number);
}

bool program_is_static(const char *name)
{
    char *path = path_of_program(name);
    int descriptor = path == NULL ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    size_t segments = 0;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool is_static = elf != NULL && elf_getphdrnum(elf, &segments) == 0 && segments > 0;
    for (size_t i = 0; i < segments; i++) {
        GElf_Phdr segment;

        if (gelf_getphdr(elf, (int)i, &segment) != NULL && segment.p_type == PT_INTERP)
            is_static = false;
    }
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return is_static;
}

#include "harness/program/child.h"

#include "harness/base/clock.h"
#include "harness/base/leftovers.h"
#include "harness/base/path.h"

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

/* Input from a file is given to every trial from its start. Nothing else can be read twice. */
static void redirect_to(const char *log)
{
    struct stat input;
    bool from_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);

    if (!from_file || lseek(STDIN_FILENO, 0, SEEK_SET) != 0)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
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

static void start(const struct child *child, struct child_end *end)
{
    int error_pipe[2];

    end->pid = pipe2(error_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (end->pid < 0)
        give_up(EXIT_HARNESS_BROKE, "cannot start a process: %s", strerror(errno));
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

struct child_end child_run(const struct child *child)
{
    struct child_end end = { 0 };
    double began = clock_seconds();
    double deadline = child->timeout > 0 ? began + child->timeout : 0;

    hold_signals();
    if (child->log != NULL)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    start(child, &end);

    while (waitpid(end.pid, &end.status, WNOHANG) == 0) {
        siginfo_t cause;
        int signal_number = next_signal(deadline, &cause);
        bool is_late = signal_number < 0 && errno == EAGAIN;

        if (signal_number == SIGCHLD || (signal_number < 0 && !is_late))
            continue;
        end.timed_out |= is_late;
        end.interrupted_by = is_late ? end.interrupted_by : signal_number;
        if (child->log != NULL)
            kill(end.pid, SIGKILL);
        else if (cause.si_code != SI_KERNEL) /* The terminal's signals reach it by themselves. */
            kill(end.pid, signal_number);
        deadline = 0;
    }
    end.seconds = clock_seconds() - began;
    if (child->log != NULL)
        leftovers_end_children();
    return end;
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

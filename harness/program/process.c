#include "harness/program/process.h"

#include "harness/base/clock.h"
#include "harness/base/file.h"
#include "harness/base/leftovers.h"
#include "harness/base/time_limit.h"
#include "harness/program/input.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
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
    if (sigismember(&awaited, SIGCHLD) != 1)
        awaited = signals_hold(HOLD_STOP | HOLD_QUIT | HOLD_USER | HOLD_CHILD, &mask_at_start);
}

static void prepare_program(void)
{
    /*
     * Neither may be left to chance: how much one touch makes resident, nor where in a page a block
     * starts, which memkind draws from an address. A container may refuse the second.
     */
    personality((unsigned long)personality(ASK_PERSONALITY) | ADDR_NO_RANDOMIZE);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &mask_at_start, NULL);
}

static int sleep_until_signal(double seconds, siginfo_t *cause)
{
    if (isinf(seconds))
        return sigwaitinfo(&awaited, cause);

    const struct timespec span = { (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };
    return sigtimedwait(&awaited, cause, &span);
}

/* Signals that are meant to stop us are passed on, or else they kill it, as the timeout does. */
static struct program_end wait_for(pid_t pid, double timeout, bool passes_signals_on,
                                   struct watcher *watcher)
{
    struct time_limit limit = time_limit_start(pid, timeout);
    struct program_end end = { 0 };
    bool is_late = false;
    int status = 0;

    while (waitpid(pid, &status, WNOHANG) == 0) {
        const bool is_timed = timeout > 0 && !is_late && end.interrupted_by == 0;
        const double left = is_timed ? time_limit_after_sleep(&limit) : INFINITY;
        const double pause = watcher != NULL ? fmin(left, watcher_look(watcher, pid)) : left;
        siginfo_t cause;

        if (left <= 0) {
            is_late = true;
            kill(pid, SIGKILL);
        } else if (sleep_until_signal(pause, &cause) > 0 && cause.si_signo != SIGCHLD) {
            end.interrupted_by = cause.si_signo;
            if (!passes_signals_on)
                kill(pid, SIGKILL);
            else if (cause.si_code != SI_KERNEL) /* The terminal's signals reach it anyway. */
                kill(pid, cause.si_signo);
        }
    }
    end.process = child_ending_of(status);
    end.process.time_limit = is_late ? timeout : 0;
    end.seconds = clock_seconds() - limit.started;
    return end;
}

static struct program_end run(struct child_options options, double timeout, struct watcher *watcher)
{
    options.dies_with_us = true;
    options.prepare = prepare_program;

    const pid_t pid = child_spawn(&options);
    if (pid < 0)
        return (struct program_end){ .start_error = errno };
    return wait_for(pid, timeout, options.output == NULL, watcher);
}

struct program_end program_run(char *const argv[], char *const environment[],
                               struct watcher *watcher)
{
    hold_signals();
    return run((struct child_options){ .argv = argv, .environment = environment }, 0, watcher);
}

static _Noreturn void supervise(struct child_options options, const char *log, double timeout,
                                struct watcher *watcher, int status_pipe)
{
    const int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);

    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    leftovers_forbid_core_files();
    input_start_over();
    options.output = &output;
    options.keeps_input = true;
    options.group = CHILD_IN_OWN_SESSION;

    const struct program_end end = run(options, timeout, watcher);
    leftovers_end_children();
    _exit(write_all(status_pipe, &end, sizeof(end)) ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE);
}

struct supervisor supervisor_start(char *const argv[], char *const environment[], const char *log,
                                   double timeout, struct watcher *watcher)
{
    int ends[2];

    hold_signals();

    const pid_t pid = child_fork(ends);
    if (pid == 0)
        supervise((struct child_options){ .argv = argv, .environment = environment }, log, timeout,
                  watcher, ends[1]);
    close(ends[1]);
    return (struct supervisor){ .pid = pid, .status_pipe = ends[0] };
}

struct program_end supervisor_await(struct supervisor supervisor)
{
    const struct program_end own = wait_for(supervisor.pid, 0, true, NULL);
    struct program_end end;

    if (!read_all(supervisor.status_pipe, &end, sizeof(end)))
        end = (struct program_end){ .process = own.process, .interrupted_by = SIGKILL };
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

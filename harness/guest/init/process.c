#include "harness/guest/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { READ_END, WRITE_END };
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* On a terminal a program flushes each line, so its last words survive a kill. */
static void open_terminal(int ends[2], const struct winsize *window)
{
    struct termios mode;

    ends[READ_END] = must(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "make a terminal");
    must(unlockpt(ends[READ_END]), "unlock a terminal");
    ends[WRITE_END] =
        must(open(ptsname(ends[READ_END]), O_RDWR | O_NOCTTY | O_CLOEXEC), "open a terminal");
    must(tcgetattr(ends[WRITE_END], &mode), "read a terminal's mode");
    cfmakeraw(&mode);
    tcsetattr(ends[WRITE_END], TCSANOW, &mode);
    ioctl(ends[WRITE_END], TIOCSWINSZ, window);
}

/* The user must own it to open it again, as /dev/stdout. */
static void open_stream(int ends[2], bool is_terminal, const struct command_settings *settings)
{
    if (is_terminal)
        open_terminal(ends, &settings->window);
    else
        must(pipe2(ends, O_CLOEXEC), "make a pipe");
    must(fchown(ends[WRITE_END], settings->user, settings->group), "hand over a stream");
}

static void become_user(const struct command_settings *settings)
{
    for (unsigned resource = 0; resource < RLIM_NLIMITS; resource++)
        setrlimit(resource, &settings->limits[resource]);
    umask(settings->umask);
    must(setgroups(settings->group_count, settings->groups), "set the groups");
    must(setgid(settings->group), "set the group");
    must(setuid(settings->user), "set the user");
}

static _Noreturn void run_command(const struct guest_command *command)
{
    setsid();
    become_user(&command->settings);
    environ = command->environment.items;
    execvp(command->arguments.items[0], command->arguments.items);

    const int cause = errno;
    complain("cannot run %s in the guest: %s", command->arguments.items[0], strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

struct guest_process guest_process_start(const struct guest_command *command)
{
    const struct command_settings *settings = &command->settings;
    int input[2], output[2], errors[2] = { -1, -1 };

    open_stream(input, false, settings);
    open_stream(output, settings->output_is_terminal, settings);
    if (!settings->errors_join_output)
        open_stream(errors, settings->errors_is_terminal, settings);

    const pid_t pid = must(fork(), "fork");
    if (pid == 0) {
        dup2(input[READ_END], STDIN_FILENO);
        dup2(output[WRITE_END], STDOUT_FILENO);
        dup2((settings->errors_join_output ? output : errors)[WRITE_END], STDERR_FILENO);
        run_command(command);
    }
    close(input[READ_END]);
    close(output[WRITE_END]);
    close(errors[WRITE_END]);
    return (struct guest_process){ pid, { input[WRITE_END], output[READ_END], errors[READ_END] } };
}

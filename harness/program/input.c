#include "harness/program/input.h"

#include "harness/base/child.h"
#include "harness/base/file.h"
#include "harness/base/status.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static mode_t kind_of_input(void)
{
    struct stat input;

    return fstat(STDIN_FILENO, &input) == 0 ? input.st_mode : 0;
}

/* It reads only as fast as the program does, for the pipe may be endless or never be closed. */
static _Noreturn void relay(int copy, int program)
{
    char bytes[BUFSIZ];
    ssize_t length;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while ((length = read(STDIN_FILENO, bytes, sizeof(bytes))) > 0 &&
           write_all(copy, bytes, (size_t)length) && write_all(program, bytes, (size_t)length))
        continue;
    _exit(EXIT_AS_EXPECTED);
}

struct input_recording input_record(void)
{
    int copy = S_ISFIFO(kind_of_input()) ? memfd_create("input", MFD_CLOEXEC) : -1;
    int ends[2];

    if (copy < 0)
        return (struct input_recording){ 0 };

    pid_t pid = child_fork(ends);
    if (pid == 0)
        relay(copy, ends[1]);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
    return (struct input_recording){ pid, copy };
}

void input_stop_recording(struct input_recording recording)
{
    if (recording.relay == 0)
        return;
    kill(recording.relay, SIGKILL);
    waitpid(recording.relay, NULL, 0);
    dup2(recording.copy, STDIN_FILENO);
    close(recording.copy);
}

void input_start_over(void)
{
    mode_t kind = kind_of_input();

    if (S_ISFIFO(kind))
        return;

    /* Opened anew, a file has a position of its own for each of several runs. */
    int descriptor = open(S_ISREG(kind) ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        dup2(descriptor, STDIN_FILENO);
    else
        lseek(STDIN_FILENO, 0, SEEK_SET);
}

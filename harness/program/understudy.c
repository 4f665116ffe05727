#include "harness/program/understudy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

bool understudy_hire(struct understudy *understudy)
{
    int ends[2];
    char byte;

    *understudy = (struct understudy){ 0 };
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;

    pid_t pid = fork();
    if (pid == 0) {
        setsid();
        close(ends[1]);
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
            continue; /* Nothing is ever written: the end of the pipe is the cue. */
        return true;
    }
    close(ends[0]);
    if (pid > 0)
        *understudy = (struct understudy){ pid, ends[1] };
    else
        close(ends[1]);
    return false;
}

void understudy_dismiss(struct understudy *understudy)
{
    if (understudy->pid == 0)
        return;
    kill(understudy->pid, SIGKILL);
    waitpid(understudy->pid, NULL, 0);
    close(understudy->cue);
}

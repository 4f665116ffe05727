#include "harness/program/backup_reporter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

bool backup_reporter_start(struct backup_reporter *reporter)
{
    int ends[2];
    char byte;

    *reporter = (struct backup_reporter){ 0 };
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;

    pid_t pid = fork();
    if (pid == 0) {
        setsid();
        close(ends[1]);
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
            continue; /* Nothing is ever written: the pipe ends when we die. */
        return true;
    }
    close(ends[0]);
    if (pid > 0)
        *reporter = (struct backup_reporter){ pid, ends[1] };
    else
        close(ends[1]);
    return false;
}

void backup_reporter_stop(struct backup_reporter *reporter)
{
    if (reporter->pid == 0)
        return;
    kill(reporter->pid, SIGKILL);
    waitpid(reporter->pid, NULL, 0);
    close(reporter->pipe_end);
}

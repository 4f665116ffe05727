#include "harness/program/backup_reporter.h"

#include "harness/base/child.h"
#include "harness/base/file.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

bool backup_reporter_start(struct backup_reporter *reporter)
{
    int ends[2];
    char byte;
    const pid_t pid = child_fork(ends);

    *reporter = (struct backup_reporter){ pid, ends[1] };
    if (pid != 0) {
        close(ends[0]);
        return false;
    }
    setsid();
    close(ends[1]);
    read_all(ends[0], &byte, 1); /* Nothing is ever written: the pipe ends when we die. */
    return true;
}

void backup_reporter_stop(struct backup_reporter *reporter)
{
    if (reporter->pid == 0)
        return;
    kill(reporter->pid, SIGKILL);
    waitpid(reporter->pid, NULL, 0);
    close(reporter->pipe_end);
}

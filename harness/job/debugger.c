#include "harness/job/debugger.h"

#include "harness/base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STATUS_MAX = 4096, PAUSE_MICROSECONDS = 20000, DECIMAL = 10 };

static size_t stop_at = SIZE_MAX;

static bool is_traced(void)
{
    char status[STATUS_MAX];

    file_read_start("/proc/self/status", status, sizeof status);
    return status[0] != '\0' && strstr(status, "TracerPid:\t0\n") == NULL;
}

void job_await_debugger(void)
{
    const char *path = getenv(DEBUGGER_FILE_VARIABLE);
    const char *call = getenv(DEBUGGER_CALL_VARIABLE);
    const pid_t self = getpid();

    if (path == NULL)
        return;
    if (call != NULL)
        stop_at = strtoul(call, NULL, DECIMAL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* The debugger is not our ancestor. */

    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, &self, sizeof self) != sizeof self)
        _exit(EXIT_FAILURE);
    close(file);
    while (!is_traced())
        usleep(PAUSE_MICROSECONDS);
}

void job_before_call(size_t number)
{
    if (number == stop_at)
        raise(SIGTRAP);
}

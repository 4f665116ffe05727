#include "harness/base/leftovers.h"

#include "harness/base/file.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

enum { SHORT_PATH_MAX = 96, CHILDREN_LIST_MAX = 1 << 20 };

void leftovers_remove_registration(pid_t ended)
{
    static const char *const folders[] = { "/dev/shm", "/tmp" };
    char path[SHORT_PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const int length =
            snprintf(path, sizeof path, "%s/__KMP_REGISTERED_LIB_%d", folders[i], ended);

        unlink(path);
        snprintf(path + length, sizeof path - (size_t)length, "_%d", (int)getuid());
        unlink(path);
    }
}

/* False if there is none, or the kernel does not list them. */
static bool kill_children(void)
{
    AUTO_TEXT struct text list = { 0 };
    bool killed = false;

    if (!file_read("/proc/thread-self/children", CHILDREN_LIST_MAX, &list, NULL))
        return false;

    char *at = list.bytes;
    for (long child = strtol(at, &at, 10); child > 0; child = strtol(at, &at, 10))
        killed |= kill((pid_t)child, SIGKILL) == 0;
    return killed;
}

void leftovers_end_children(void)
{
    for (;;) {
        pid_t ended = waitpid(-1, NULL, WNOHANG);

        if (ended == 0 && kill_children())
            ended = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, NULL, 0));
        if (ended <= 0)
            return;
        leftovers_remove_registration(ended);
    }
}

static bool cores_go_to_a_program(void)
{
    AUTO_TEXT struct text pattern = { 0 };

    return file_read("/proc/sys/kernel/core_pattern", PATH_MAX, &pattern, NULL) &&
           pattern.bytes[0] == '|';
}

/* Linux starts a crash reporter whatever the limit, unless that is exactly 1. */
void leftovers_forbid_core_files(void)
{
    if (RUNNING_ON_VALGRIND || !cores_go_to_a_program() ||
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 1, 1 }) != 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

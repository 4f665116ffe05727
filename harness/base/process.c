#include "harness/base/process.h"

#include "harness/base/clock.h"
#include "harness/base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* False if time ran out before the end. */
static bool read_to_end(int descriptor, double deadline, struct text *output)
{
    for (;;) {
        const double left = deadline - clock_seconds();
        struct pollfd readable = { .fd = descriptor, .events = POLLIN };
        char chunk[4 * KIB];

        if (left <= 0)
            return false;
        if (poll(&readable, 1, (int)(left * 1000) + 1) <= 0)
            continue;

        const ssize_t got = read(descriptor, chunk, sizeof chunk);
        if (got <= 0)
            return true;
        if (output->length < MIB)
            text_add_bytes(output, chunk, (size_t)got);
    }
}

int process_capture(char *const argv[], char *const environment[], double seconds,
                    struct text *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

    pid_t child = 0;
    const bool started = posix_spawnp(&child, argv[0], &actions, NULL, argv,
                                      environment ? environment : environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    int status = -1;
    if (started) {
        const bool ended = read_to_end(ends[0], clock_seconds() + seconds, output);

        if (!ended)
            kill(child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, ended ? &status : NULL, 0));
    }
    close(ends[0]);
    return status;
}

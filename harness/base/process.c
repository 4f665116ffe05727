#include "harness/base/process.h"

#include "harness/base/child.h"
#include "harness/base/clock.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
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
    AUTO_FREE char *path = path_of_program(argv[0]);
    int ends[2];

    if (path == NULL || pipe2(ends, O_CLOEXEC) != 0)
        return -1;

    const pid_t child = child_spawn(&(struct child_options){
        .path = path, .argv = argv, .environment = environment, .output = &ends[1] });
    close(ends[1]);

    int status = -1;
    if (child > 0) {
        const bool ended = read_to_end(ends[0], clock_seconds() + seconds, output);

        if (!ended)
            kill(child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, ended ? &status : NULL, 0));
    }
    close(ends[0]);
    return status;
}

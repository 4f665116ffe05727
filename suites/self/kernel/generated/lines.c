#include "suites/self/kernel/generated/generated.h"

#include <errno.h>
#include <fcntl.h>
#include <numaif.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char line[512];
static size_t length;

void stop_unable_to(const char *what)
{
    dprintf(STDOUT_FILENO, "%s cannot %s: %s\n", program.name, what, strerror(errno));
    _exit(EXIT_FAILURE);
}

void say(const char *format, ...)
{
    va_list arguments;

    if (length == 0)
        length = (size_t)snprintf(line, sizeof(line), "%s ", program.name);
    va_start(arguments, format);
    length += (size_t)vsnprintf(line + length, sizeof(line) - length, format, arguments);
    va_end(arguments);
    require(length < sizeof(line), "hold the line");
}

void say_result(long result)
{
    if (result < 0)
        say(": error %d", errno);
    else
        say(": %ld", result);
}

void say_counts(const struct counts *counts)
{
    say(" |");
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        say(" %zu", counts->of[bin]);
}

long free_pages_of(unsigned node)
{
    static const char LABEL[] = "MemFree:";
    char text[256] = "";

    snprintf(text, sizeof(text), "/sys/devices/system/node/node%u/meminfo", node);

    const int file = open(text, O_RDONLY | O_CLOEXEC);
    require(file >= 0 && read(file, text, sizeof(text) - 1) > 0 && strstr(text, LABEL) != NULL,
            "read a node's free memory");
    close(file);
    return strtol(strstr(text, LABEL) + strlen(LABEL), NULL, 10) * 1024 / PAGE_BYTES;
}

void say_rooms(void)
{
    say(" #");
    for (unsigned socket = 0; socket < program.sockets; socket++)
        say(" %ld", free_pages_of(program.sockets + socket) - program.reserves[socket]);
}

static bool is_asked_for_rooms(void)
{
    int mode = MPOL_DEFAULT;

    if (getenv(BOUND_ROOMS_VARIABLE) != NULL)
        syscall(SYS_get_mempolicy, &mode, NULL, 0L, NULL, 0L);
    return (uint8_t)mode == MPOL_BIND; /* The higher bits are flags. */
}

/* To ask the model for its room would make it look, and hide what it misses between looks. */
void end_line(void)
{
    if (length == 0)
        return;
    if ((program.is_real || is_asked_for_rooms()) && strchr(line, '#') == NULL)
        say_rooms();
    say("\n");
    require(write(STDOUT_FILENO, line, length) == (ssize_t)length, "print");
    length = 0;
}

void say_ending(const char *name, int wait_status)
{
    length = (size_t)snprintf(line, sizeof(line), "%s ended: status %d", name,
                              WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status)
                                                       : WEXITSTATUS(wait_status));
    end_line();
}

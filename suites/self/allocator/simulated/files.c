/* The pretended /sys, which has only the files that a test gives it. */
#include "suites/self/allocator/simulated/machine.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, ...);

static int file_with(const char *text)
{
    const int descriptor = memfd_create("sys", 0);
    const ssize_t written = pwrite(descriptor, text, strlen(text), 0);

    assert(written == (ssize_t)strlen(text));
    return descriptor;
}

int __wrap_open(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    const unsigned mode = va_arg(arguments, unsigned);
    va_end(arguments);

    if (strncmp(path, "/sys/", strlen("/sys/")) != 0)
        return __real_open(path, flags, mode);
    for (const struct system_file *file = simulated_machine.files; file && file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file_with(file->text);
    return -1;
}

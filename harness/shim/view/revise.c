/* Files that are made up when they are opened, in a file without a name. */
#include "harness/shared/record/kernel.h"
#include "harness/shared/view.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/session.h"
#include "harness/shim/view/view.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* A status can be long, with its list of groups. */
enum { CONTENT_MAX = 1 << 20, LINES_MAX = 8192 };

/* Mapped for each file, since the caller may have little stack and malloc may be the caller. */
struct desk {
    char path[PATH_MAX];
    char lines[LINES_MAX]; /* They replace those of the content that have the same key. */
    char content[CONTENT_MAX];
};

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void read_whole(int descriptor, char *into, size_t size)
{
    size_t length = 0;

    for (long got; (got = kernel_call(SYS_pread64, descriptor, (long)(into + length),
                                      (long)(size - 1 - length), (long)length, 0, 0)) > 0;)
        length += (size_t)got;
    into[length] = '\0';
}

static void read_from_view(struct desk *desk, const char *name, char *into, size_t size)
{
    snprintf(desk->path, sizeof desk->path, "%s%s", view_get()->folder, name);

    const long file =
        kernel_call(SYS_openat, AT_FDCWD, (long)desk->path, O_RDONLY | O_CLOEXEC, 0, 0, 0);
    read_whole((int)file, into, size);
    kernel_call(SYS_close, file, 0, 0, 0, 0, 0);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

static const char *line_with_key_of(const char *lines, const char *other)
{
    for (const char *line = lines; *line != '\0'; line = next_line(line))
        if (strncmp(line, other, strcspn(line, ":") + 1) == 0)
            return line;
    return NULL;
}

static bool write_line(long file, const char *line)
{
    const long length = next_line(line) - line;

    return kernel_call(SYS_write, file, (long)line, length, 0, 0, 0) == length;
}

static void swap(int descriptor, const struct desk *desk)
{
    const long file = kernel_call(SYS_memfd_create, (long)"view", MFD_CLOEXEC, 0, 0, 0, 0);
    const long flags = kernel_call(SYS_fcntl, descriptor, F_GETFD, 0, 0, 0, 0);
    bool is_whole = file >= 0;

    for (const char *line = desk->content; is_whole && *line != '\0'; line = next_line(line)) {
        const char *ours = line_with_key_of(desk->lines, line);

        is_whole = write_line(file, ours != NULL ? ours : line);
    }
    /* A kernel without cpusets has no Mems_allowed. */
    for (const char *line = desk->lines; is_whole && *line != '\0'; line = next_line(line))
        is_whole = line_with_key_of(desk->content, line) != NULL || write_line(file, line);
    if (is_whole && kernel_call(SYS_lseek, file, 0, SEEK_SET, 0, 0, 0) == 0)
        kernel_call(SYS_dup3, file, descriptor, (flags & FD_CLOEXEC) ? O_CLOEXEC : 0, 0, 0, 0);
    kernel_call(SYS_close, file, 0, 0, 0, 0, 0);
}

static bool draft_meminfo(int descriptor, struct desk *desk)
{
    if (session.record == NULL || !begins(desk->path, view_get()->folder))
        return false;
    read_whole(descriptor, desk->content, sizeof desk->content);

    char *rest = NULL;
    const unsigned node = (unsigned)strtoul(desk->content + strlen("Node"), &rest, 10) % NODES_MAX;
    const unsigned long long total = strtoull(rest + strcspn(rest, "0123456789"), NULL, 10);
    const unsigned long long in_use = session.record->memories[node].in_use / 1024;
    const unsigned long long used = in_use < total ? in_use : total;

    snprintf(desk->lines, sizeof desk->lines, VIEW_MEMINFO_FORMAT, node, total, node, total - used,
             node, used, node, used);
    return true;
}

static bool draft_status(int descriptor, struct desk *desk)
{
    if (!begins(desk->path, "/proc/"))
        return false;
    read_whole(descriptor, desk->content, sizeof desk->content);
    read_from_view(desk, VIEW_STATUS, desk->lines, sizeof desk->lines);
    return begins(desk->content, "Name:");
}

/* Both versions of cgroups, each with its name for what is in effect. */
static bool draft_cpuset(struct desk *desk, const char *name)
{
    const char *what = name + strlen("cpuset.");
    const bool is_of_nodes = strcmp(what, "mems") == 0 || strcmp(what, "mems.effective") == 0 ||
                             strcmp(what, "effective_mems") == 0;
    const bool is_of_processors = strcmp(what, "cpus") == 0 ||
                                  strcmp(what, "cpus.effective") == 0 ||
                                  strcmp(what, "effective_cpus") == 0;

    if ((!is_of_nodes && !is_of_processors) ||
        (!begins(desk->path, "/sys/fs/cgroup/") && !begins(desk->path, "/dev/cpuset/")))
        return false;
    read_from_view(desk, is_of_nodes ? VIEW_ALLOWED_NODES : VIEW_ALLOWED_PROCESSORS, desk->content,
                   sizeof desk->content);
    return desk->content[0] != '\0';
}

void view_revise(int descriptor, const char *path)
{
    if (descriptor < 0 || view_get()->folder[0] == '\0')
        return;

    const char *slash = strrchr(path, '/'), *name = slash != NULL ? slash + 1 : path;
    const bool is_meminfo = strcmp(name, "meminfo") == 0, is_status = strcmp(name, "status") == 0;
    if (!is_meminfo && !is_status && !begins(name, "cpuset."))
        return;

    const int saved_errno = errno;
    struct desk *desk = (void *)kernel_call(SYS_mmap, 0, sizeof(*desk), PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (desk != MAP_FAILED) {
        view_locate(descriptor, desk->path);
        if (is_meminfo  ? draft_meminfo(descriptor, desk)
            : is_status ? draft_status(descriptor, desk)
                        : draft_cpuset(desk, name))
            swap(descriptor, desk);
        kernel_call(SYS_munmap, (long)desk, sizeof(*desk), 0, 0, 0, 0);
    }
    errno = saved_errno;
}

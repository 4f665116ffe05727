/* Files that are made up when they are opened, in a file without a name. */
#include "harness/shared/prefix.h"
#include "harness/shared/record/kernel.h"
#include "harness/shared/view.h"
#include "harness/shim/capacity/capacity.h"
#include "harness/shim/core/shim.h"
#include "harness/shim/tracer/session.h"
#include "harness/shim/view/view.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* A status can be long, with its list of groups. */
enum { CONTENT_MAX = 1 << 20, LINES_MAX = 8 * PROCESSORS_MAX };

/* Mapped for each file, since the caller may have little stack and malloc may be the caller. */
struct draft {
    int descriptor;
    char path[PATH_MAX];
    char lines[LINES_MAX]; /* They replace those of the content that have the same key. */
    char content[CONTENT_MAX];
};

static void read_whole(int descriptor, char *into, size_t size)
{
    size_t length = 0;

    for (long got; (got = kernel_call(SYS_pread64, descriptor, (long)(into + length),
                                      (long)(size - 1 - length), (long)length, 0, 0)) > 0;)
        length += (size_t)got;
    into[length] = '\0';
}

static void read_from_view(struct draft *draft, const char *name, char *into, size_t size)
{
    snprintf(draft->path, sizeof draft->path, "%s%s", view_get()->folder, name);
    kernel_read_file(draft->path, into, size);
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

static void swap(int descriptor, const struct draft *draft)
{
    const long file = kernel_call(SYS_memfd_create, (long)"view", MFD_CLOEXEC, 0, 0, 0, 0);
    const long flags = kernel_call(SYS_fcntl, descriptor, F_GETFD, 0, 0, 0, 0);
    bool is_whole = file >= 0;

    for (const char *line = draft->content; is_whole && *line != '\0'; line = next_line(line)) {
        const char *ours = line_with_key_of(draft->lines, line);

        is_whole = write_line(file, ours != NULL ? ours : line);
    }
    /* A kernel without cpusets has no Mems_allowed. */
    for (const char *line = draft->lines; is_whole && *line != '\0'; line = next_line(line))
        is_whole = line_with_key_of(draft->content, line) != NULL || write_line(file, line);
    if (is_whole && kernel_call(SYS_lseek, file, 0, SEEK_SET, 0, 0, 0) == 0)
        kernel_call(SYS_dup3, file, descriptor, (flags & FD_CLOEXEC) ? O_CLOEXEC : 0, 0, 0, 0);
    kernel_call(SYS_close, file, 0, 0, 0, 0, 0);
}

static bool draft_meminfo(struct draft *draft)
{
    if (session.record == NULL || !starts_with(draft->path, view_get()->folder))
        return false;
    read_whole(draft->descriptor, draft->content, sizeof draft->content);

    char *rest = NULL;
    const unsigned node = (unsigned)strtoul(draft->content + strlen("Node"), &rest, 10) % NODES_MAX;
    const unsigned long long total = strtoull(rest + strcspn(rest, "0123456789"), NULL, 10);

    if ((session.record->shape.hbw & node_bit(node)) != 0)
        capacity_look_at_all();

    const unsigned long long in_use = session.record->memories[node].in_use / 1024;
    const unsigned long long used = in_use < total ? in_use : total;

    snprintf(draft->lines, sizeof draft->lines, VIEW_MEMINFO_FORMAT, node, total, node,
             total - used, node, used, node, used);
    return true;
}

static void add_number(struct draft *draft, const char *before, unsigned number, int hex_digits)
{
    const size_t length = strlen(draft->lines);

    snprintf(draft->lines + length, LINES_MAX - length, hex_digits > 0 ? "%s%0*x" : "%s%0*u",
             before, hex_digits, number);
}

/* In the kernel's two forms, as in "f,00000100" and "8,32-35". */
static void add_processors(struct draft *draft, const struct processor_set *set)
{
    const char *before = "Cpus_allowed:\t";
    unsigned bits = (unsigned)view_get()->processor_span;

    for (unsigned group = (bits + 31) / 32; group-- > 0; bits = group * 32, before = ",")
        add_number(draft, before, (uint32_t)(set->words[group / 2] >> group % 2 * 32),
                   (int)(bits - group * 32 + 3) / 4);
    before = "\nCpus_allowed_list:\t";
    for (unsigned number = 0; number < PROCESSORS_MAX; number++) {
        if (!processor_is_in(set, number))
            continue;
        if (number == 0 || !processor_is_in(set, number - 1))
            add_number(draft, before, number, 0);
        else if (number + 1 == PROCESSORS_MAX || !processor_is_in(set, number + 1))
            add_number(draft, "-", number, 0);
        before = ",";
    }
    strncat(draft->lines, "\n", LINES_MAX - 1 - strlen(draft->lines));
}

static bool draft_status(struct draft *draft)
{
    static const char key[] = "\nPid:";
    struct processor_set allowed;

    if (!starts_with(draft->path, "/proc/"))
        return false;
    read_whole(draft->descriptor, draft->content, sizeof draft->content);
    read_from_view(draft, VIEW_STATUS, draft->lines, sizeof draft->lines);

    const char *thread = strstr(draft->content, key);
    if (thread != NULL && view_get()->processors > 0 &&
        sched_getaffinity((pid_t)strtol(thread + strlen(key), NULL, 10), sizeof allowed,
                          (cpu_set_t *)&allowed) == 0)
        add_processors(draft, &allowed);
    return thread != NULL;
}

/* hwloc complains of a device whose processors are no part of the machine. */
static bool draft_near_device(struct draft *draft)
{
    if (!starts_with(draft->path, "/sys/devices/"))
        return false;
    read_from_view(draft, VIEW_NEAR_DEVICES, draft->content, sizeof draft->content);
    return draft->content[0] != '\0';
}

/* Both versions of cgroups, each with its name for what is in effect. */
static bool draft_cpuset(struct draft *draft)
{
    const char *name = strstr(draft->path, "/cpuset.");
    const char *what = name != NULL ? name + strlen("/cpuset.") : "";
    const bool is_of_nodes = strcmp(what, "mems") == 0 || strcmp(what, "mems.effective") == 0 ||
                             strcmp(what, "effective_mems") == 0;
    const bool is_of_processors = strcmp(what, "cpus") == 0 ||
                                  strcmp(what, "cpus.effective") == 0 ||
                                  strcmp(what, "effective_cpus") == 0;

    if ((!is_of_nodes && !is_of_processors) ||
        (!starts_with(draft->path, "/sys/fs/cgroup/") && !starts_with(draft->path, "/dev/cpuset/")))
        return false;
    read_from_view(draft, is_of_nodes ? VIEW_ALLOWED_NODES : VIEW_ALLOWED_PROCESSORS,
                   draft->content, sizeof draft->content);
    return draft->content[0] != '\0';
}

typedef bool drafter(struct draft *draft);

static drafter *drafter_for(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash != NULL ? slash + 1 : path;

    return strcmp(name, "meminfo") == 0      ? draft_meminfo
           : strcmp(name, "status") == 0     ? draft_status
           : strcmp(name, "local_cpus") == 0 ? draft_near_device
           : starts_with(name, "cpuset.")    ? draft_cpuset
                                             : NULL;
}

void view_revise(int descriptor, const char *path)
{
    drafter *make = descriptor >= 0 && view_get()->folder[0] != '\0' ? drafter_for(path) : NULL;

    if (make == NULL)
        return;

    const int saved_errno = errno;
    struct draft *draft = (void *)kernel_call(SYS_mmap, 0, sizeof(*draft), PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (draft != MAP_FAILED) {
        view_locate(descriptor, draft->path);
        draft->descriptor = descriptor;
        if (make(draft))
            swap(descriptor, draft);
        kernel_call(SYS_munmap, (long)draft, sizeof(*draft), 0, 0, 0, 0);
    }
    errno = saved_errno;
}

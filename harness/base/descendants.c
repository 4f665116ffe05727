#include "harness/base/descendants.h"

#include "harness/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEPTH_MAX = 64, PROC_PATH_MAX = 64, READ_MAX = 4096 };

static void visit_process(pid_t process, const struct thread_visit *visit, unsigned depth);

static void visit_children(pid_t thread, const struct thread_visit *visit, unsigned depth)
{
    char path[PROC_PATH_MAX];
    char list[READ_MAX];
    char *at = list;

    snprintf(path, sizeof path, "/proc/%d/task/%d/children", thread, thread);
    file_read_start(path, list, sizeof list);
    for (long child; depth < DEPTH_MAX && (child = strtol(at, &at, 10)) > 0 && *at == ' ';)
        if (child != visit->left_out)
            visit_process((pid_t)child, visit, depth + 1);
}

static void visit_process(pid_t process, const struct thread_visit *visit, unsigned depth)
{
    char path[PROC_PATH_MAX];
    _Alignas(struct dirent64) char entries[READ_MAX];

    snprintf(path, sizeof path, "/proc/%d/task", process);

    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    for (ssize_t got; (got = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < got;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);

            if (thread > 0) {
                visit->visit(process, thread, visit->context);
                visit_children(thread, visit, depth);
            }
            at += entry->d_reclen;
        }
    }
    close(folder);
}

void descendants_visit(pid_t process, const struct thread_visit *visit)
{
    visit_process(process, visit, 0);
}

void descendants_visit_children(pid_t thread, const struct thread_visit *visit)
{
    visit_children(thread, visit, 0);
}

#include "harness/shim/view/view.h"

#include "harness/shared/macros.h"
#include "harness/shared/record/kernel.h"
#include "harness/shared/view.h"
#include "harness/shim/core/shim.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static const struct {
    const char *real, *shown;
    bool is_of_processors;
} leads[] = {
    { SYSTEM_NODES, VIEW_NODES, false },          { "/sys/bus/node/devices", VIEW_NODES, false },
    { SYSTEM_PROCESSORS, VIEW_PROCESSORS, true }, { "/sys/bus/cpu/devices", VIEW_PROCESSORS, true },
    { "/proc/cpuinfo", VIEW_CPUINFO, true },
};

/* The folder is gone for a process that starts after the run has ended. */
static void find_view(struct view *view)
{
    const char *folder = getenv(VIEW_VARIABLE);
    const char *counts = getenv(VIEW_PROCESSORS_VARIABLE);
    char *rest = NULL;

    if (folder == NULL || strlen(folder) >= sizeof view->folder ||
        kernel_call(SYS_faccessat, AT_FDCWD, (long)folder, X_OK, 0, 0, 0) != 0)
        return;
    memcpy(view->folder, folder, strlen(folder));
    if (counts != NULL) {
        view->processors = (int)strtol(counts, &rest, 10);
        view->processor_span = (int)strtol(rest, NULL, 10);
    }
}

/* Threads that race here write the same. A sanitizer calls before there is an environment. */
const struct view *view_get(void)
{
    static struct view view;
    static atomic_bool is_known;

    if (!is_known && environ != NULL) {
        const int saved_errno = errno;

        find_view(&view);
        is_known = true;
        errno = saved_errno;
    }
    return &view;
}

/* Before the program can change its environment. */
SHIM_STARTER(remember_view, START_CORE)
{
    view_get();
}

void view_locate(int descriptor, char path[PATH_MAX])
{
    const int saved_errno = errno;
    char link[48] = "/proc/self/cwd";

    if (descriptor != AT_FDCWD)
        snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);

    const long length =
        kernel_call(SYS_readlinkat, AT_FDCWD, (long)link, (long)path, PATH_MAX - 1, 0, 0);
    path[length > 0 ? length : 0] = '\0';
    errno = saved_errno;
}

bool view_may_lead(const char *path)
{
    return view_get()->folder[0] != '\0' && path != NULL &&
           (strstr(path, "node") != NULL || strstr(path, "cpu") != NULL);
}

/* Makes the path absolute, without empty parts and single dots. */
static bool resolve(int from, const char *path, char room[PATH_MAX])
{
    size_t length = 0;

    if (*path != '/') {
        view_locate(from, room);
        length = strcmp(room, "/") == 0 ? 0 : strlen(room);
    }
    while (*(path += strspn(path, "/")) != '\0') {
        const size_t part = strcspn(path, "/");

        if (length + part + 2 > PATH_MAX)
            return false;
        if (part != 1 || *path != '.') {
            room[length++] = '/';
            memcpy(room + length, path, part);
            length += part;
        }
        path += part;
    }
    room[length] = '\0';
    return true;
}

const char *view_lead(int from, const char *path, char room[PATH_MAX])
{
    const struct view *view = view_get();

    if (!resolve(from, path, room))
        return path;
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const size_t real = strlen(leads[i].real);
        const size_t folder = strlen(view->folder), shown = strlen(leads[i].shown);

        if ((leads[i].is_of_processors && view->processors == 0) ||
            strncmp(room, leads[i].real, real) != 0 || (room[real] != '\0' && room[real] != '/') ||
            folder + shown + strlen(room + real) >= PATH_MAX)
            continue;
        memmove(room + folder + shown, room + real, strlen(room + real) + 1);
        memcpy(room, view->folder, folder);
        memcpy(room + folder, leads[i].shown, shown);
        return room;
    }
    return path;
}

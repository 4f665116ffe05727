/*
 * Shows a program the folder of shared/view.h in place of the kernel's files. Outside a run, and on
 * real HBW, there is none. All of this works before the shim has started, since libnuma reads those
 * files in a constructor. It keeps errno.
 */
#ifndef HARNESS_SHIM_VIEW_VIEW_H
#define HARNESS_SHIM_VIEW_VIEW_H

#include <limits.h>
#include <stdbool.h>

struct view {
    char folder[PATH_MAX / 2]; /* Empty if there is none. */
    int processors;            /* 0 unless they are invented, */
    int processor_span;        /* as is this. */
};

const struct view *view_get(void);

/* Whether view_lead might change the path. Quick. */
bool view_may_lead(const char *path);

/* The path to use in its place, which is either in `room` or the path itself. */
const char *view_lead(int from, const char *path, char room[PATH_MAX]);

/* The same. Only the few paths that need it cost the calling function any stack. */
#define VIEW_PATH(from, path) \
    (view_may_lead(path) ? view_lead(from, path, __builtin_alloca(PATH_MAX)) : (path))

/* Swaps a file just opened for reading, if it is one whose content is made up at that time. */
void view_revise(int descriptor, const char *path);

/* Where the descriptor leads; empty if that is unknown. */
void view_locate(int descriptor, char path[PATH_MAX]);

#endif

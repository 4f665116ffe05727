/*
 * Keeps the model up to date while a program runs. A program that only computes makes no call in
 * which the shim could notice that a write did not fit.
 */
#ifndef HARNESS_PROGRAM_WATCHER_H
#define HARNESS_PROGRAM_WATCHER_H

#include "harness/program/outsiders.h"
#include "harness/program/real_nodes.h"

struct watcher {
    struct record *record;
    struct record_run *run;
    struct real_nodes real_nodes;
    struct outsiders outsiders;
    double began;
    double end_of_rest; /* Until then it looks only if HBW may have run out, */
    bool was_urgent;    /* and not even so after a look of that kind. */
    double next_search; /* For outsiders. */
};

struct watcher *watcher_create(struct record *record, struct record_run *run);

/* May kill a process of the run, or hand it to gdb. Returns the seconds until it is due again. */
double watcher_look(struct watcher *watcher, pid_t program);

/* Once the program has ended: settles for those of its processes that could not. */
void watcher_finish(struct watcher *watcher);

void watcher_destroy(struct watcher *watcher);

#endif

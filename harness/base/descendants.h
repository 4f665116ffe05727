/* Going through the processes that descend from one, as /proc lists them. It takes no heap. */
#ifndef HARNESS_BASE_DESCENDANTS_H
#define HARNESS_BASE_DESCENDANTS_H

#include <sys/types.h>

struct thread_visit {
    void (*visit)(pid_t process, pid_t thread, void *context);
    void *context;
    pid_t left_out; /* A child that is passed over, with all below it; or 0. */
};

/* Each thread of the process, and of all below it. */
void descendants_visit(pid_t process, const struct thread_visit *visit);

/* The same for the children of one thread. */
void descendants_visit_children(pid_t thread, const struct thread_visit *visit);

#endif

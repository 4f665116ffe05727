/* One run of a program in a sweep, and what became of it. */
#ifndef HARNESS_PROGRAM_RUN_SUMMARY_H
#define HARNESS_PROGRAM_RUN_SUMMARY_H

#include "harness/program/execution.h"
#include "harness/program/locate.h"
#include "harness/report/results.h"

/* A call stack, over all of the program's processes. */
struct summary_site {
    uint64_t id;
    uint64_t calls;
    uint64_t leaked;
    bool may_fail;
    bool has_hung; /* In a later run that failed it. The sweep notes that. */
    char *request;
    struct location location;
};

struct run_summary {
    int interrupted_by;
    double seconds;
    enum failure failure; /* None, a crash or a hang. */
    char *ending;         /* "exited with status 1", "was killed by SIGSEGV at a.c:3" */
    char *unseen;         /* Why the program could not be observed, or NULL. */
    char *output;         /* Its last lines, or NULL. */
    char *last_failed;    /* Where the last injected failure was, or NULL if there was none. */
    struct strings misuses;
    uint64_t *exit_paths; /* Of those of its processes that called exit. */
    size_t exit_path_count;
    bool leaks_known;
    struct summary_site *sites; /* In the order of their first calls. */
    size_t site_count;
};

/*
 * Awaits and closes what execution_try began. `control` is the run without a fault, or NULL for
 * that run itself. It lists all sites, and the others only those that leaked.
 */
struct run_summary run_summary_finish(struct execution *execution,
                                      const struct run_summary *control);

/* NULL if there is none. */
const struct summary_site *run_summary_find_site(const struct run_summary *summary, uint64_t id);

void run_summary_free(struct run_summary *summary);

#endif

/* The record's file: one to a run, or under mpirun or srun one to all of a job's ranks on a node.
 */
#ifndef HARNESS_PROGRAM_NODE_H
#define HARNESS_PROGRAM_NODE_H

#include "harness/program/plan.h"

struct node {
    struct record *record;
    char *path;
    int descriptor;
};

/* These give up if they cannot. */
struct node node_open_private(const struct run_plan *plan, const char *scratch);
struct node node_open_for_job(const struct run_plan *plan);

/* The last to leave removes the file. */
void node_close(struct node *node);

#endif

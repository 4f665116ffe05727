/* The record's file: one for each run, or under mpirun or srun for a job's ranks on a node. */
#ifndef HARNESS_PROGRAM_NODE_H
#define HARNESS_PROGRAM_NODE_H

#include "harness/program/plan.h"

struct node {
    struct record *record;
    char *path;
    int descriptor;
};

/* In a private folder, or with NULL the one that the job's ranks share. Gives up if it cannot. */
struct node node_open(const struct run_plan *plan, const char *folder);

/* The last to leave removes the file. */
void node_close(struct node *node);

#endif

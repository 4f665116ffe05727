/* The machine that the options --machine, --hbw-nodes and --hbw ask for. */
#ifndef HARNESS_TOPOLOGY_CHOICE_H
#define HARNESS_TOPOLOGY_CHOICE_H

#include "harness/topology/description.h"

struct machine_choice {
    const char *file;      /* NULL for this machine, with one HBW node above its own. */
    const char *hbw_nodes; /* A list. NULL for those of the file that have no processors. */
    size_t hbw;            /* The size of each of them. With 0 there are none. */
};

/* As `hbw`: the file's own sizes, or without a file no limit. */
#define HBW_NOT_CHOSEN CAPACITY_UNLIMITED

/* Reads the file, if there is one. */
bool choice_describe(const struct machine_choice *choice, struct description *description,
                     char **error);

/* Takes memkind's lists of nodes out of an environment, unless they suit the shape. */
void choice_drop_foreign_lists(struct strings *environment, const struct shape *shape);

#endif

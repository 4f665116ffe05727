/* Another machine, as a file of --machine describes it. */
#ifndef HARNESS_TOPOLOGY_DESCRIPTION_H
#define HARNESS_TOPOLOGY_DESCRIPTION_H

#include "harness/topology/nodes.h"

/* Where each processor sits. A core is named by its first processor. */
struct seats {
    uint16_t package[PROCESSORS_MAX];
    uint16_t core[PROCESSORS_MAX];
};

struct description {
    struct shape shape;
    struct seats seats;
    bool lacks_distances; /* So those in the shape are assumed. */
};

/* Its HBW nodes are those that the file calls so, or else those without processors. */
bool description_read(const char *path, struct description *description, char **error);

/* The same for the file's content, which gets cut up. Errors give the name and a line. */
bool description_parse(const char *name, char *content, struct description *description,
                       char **error);

#endif

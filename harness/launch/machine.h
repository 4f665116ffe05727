/* What this machine really has, for the shim to build a setting on. */
#ifndef HARNESS_LAUNCH_MACHINE_H
#define HARNESS_LAUNCH_MACHINE_H

#include <limits.h>
#include <stdbool.h>

struct machine {
    char memkind[PATH_MAX]; /* The real library, or empty. */
    bool has_hbw;
    unsigned first_node; /* The lowest NUMA node that we may use. */
};

/* Looks once, and remembers. */
const struct machine *machine_survey(void);

#endif

/* What this machine really has, for the shim to build a setting on. */
#ifndef HARNESS_LAUNCH_MACHINE_H
#define HARNESS_LAUNCH_MACHINE_H

#include <limits.h>
#include <stdbool.h>

struct machine {
    char memkind[PATH_MAX]; /* The library that serves the kinds. */
    bool is_standin;        /* It is ours, and not the real one. */
    bool reads_speeds;      /* It finds HBW in the firmware's table, as memkind does with hwloc. */
    bool has_hbw;
    unsigned first_node;    /* The lowest NUMA node that we may use. */
    bool has_several_nodes; /* We may use others besides. */
};

/* As "stand-in", it has the real memkind passed over. As "real", it demands it. */
#define MEMKIND_VARIABLE "OMPACT_MEMKIND"

/* Looks once, and remembers. Exits if MEMKIND_VARIABLE cannot be obeyed. */
const struct machine *machine_survey(void);

/* Which memkind is underneath, as reports say it: "real" or "stand-in". */
const char *machine_memkind_name(void);

#endif

/* Which nodes and pages each kind has, where the stand-in serves the kinds itself. */
#ifndef HARNESS_SHIM_STANDIN_KINDS_BINDING_H
#define HARNESS_SHIM_STANDIN_KINDS_BINDING_H

#include "harness/shared/points.h"

#include <sys/types.h>

enum { BINDING_NODES_MAX = 64 }; /* Higher nodes are not used. */

struct kind_binding {
    int status;          /* What memkind_check_available answers. */
    int mode;            /* For mbind. */
    unsigned long nodes; /* A bit for each. */
    bool huge_pages;
};

/* The node of the caller's processor. */
unsigned binding_home(void);

/* For a caller on that node. The machine and the environment are read once. */
struct kind_binding binding_of(enum kind kind, unsigned home);

/* The size of the kind's nodes, or -1 if it is not confined to them. */
ssize_t binding_capacity(enum kind kind);

#endif

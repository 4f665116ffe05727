/* The stand-in's kinds, as programs hold them. */
#ifndef HARNESS_SHIM_STANDIN_KINDS_HANDLES_H
#define HARNESS_SHIM_STANDIN_KINDS_HANDLES_H

#include "harness/shared/points.h"
#include "harness/shim/standin/include/memkind.h"

struct memkind {
    enum kind kind;
};

extern struct memkind standin_kinds[KIND_CREATED];

#endif

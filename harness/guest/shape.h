/* The nodes and processors of a guest. */
#ifndef HARNESS_GUEST_SHAPE_H
#define HARNESS_GUEST_SHAPE_H

#include "harness/guest/guest.h"

/* The chosen machine, cut down to what a guest can be. Gives up, saying why, if there is none. */
struct description guest_describe(const struct guest *guest);

#endif

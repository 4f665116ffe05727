/*
 * A QEMU guest with a real, CPU-less, high-bandwidth NUMA node and no network.
 *
 * It sees the machine's files as the caller does, so a command runs there unchanged: with the
 * same libraries, environment, working folder and user. /proc, /sys and /dev are its own.
 */
#ifndef HARNESS_GUEST_GUEST_H
#define HARNESS_GUEST_GUEST_H

#include "harness/base/in_guest.h"

#include <stddef.h>

/* Names a folder made by make/scripts/guest-kernel, to use in place of the one in our tree. */
#define GUEST_KERNEL_VARIABLE "OMPACT_VM_KERNEL"

enum { GUEST_HBW_NODE = 1 };

struct guest {
    size_t hbw;        /* The size of the HBW node. With 0 there is no such node. */
    size_t memory;     /* Ordinary memory; 0 for the default. */
    size_t huge_pages; /* Bytes set aside as huge pages, on each node. */
    unsigned cpus;     /* 0 for the default. */
    bool emulate;      /* Even where KVM would work. */
};

/*
 * Boots a guest and runs argv there, joined to our standard streams and signals. Returns its wait
 * status. Gives up, saying why, if no such guest can be had.
 */
int guest_run(const struct guest *guest, char *const argv[]);

#endif

/*
 * A QEMU guest with real high-bandwidth NUMA nodes and no network.
 *
 * It sees the machine's files as the caller does, so a command runs there unchanged: with the
 * same libraries, environment, working folder and user. /proc, /sys and /dev are its own.
 */
#ifndef HARNESS_GUEST_GUEST_H
#define HARNESS_GUEST_GUEST_H

#include "harness/base/in_guest.h"
#include "harness/topology/choice.h"

#include <stddef.h>

/* Names a folder made by make/scripts/guest-kernel, to use in place of the one in our tree. */
#define GUEST_KERNEL_VARIABLE "OMPACT_VM_KERNEL"

#define GUEST_DEFAULT_HBW ((size_t)128 << 20)

struct guest {
    struct machine_choice machine;
    size_t memory;     /* Of its ordinary nodes together; 0 for the default. */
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

/*
 * The view: a folder that stands in for the kernel's files on nodes and processors. The command
 * writes it, and libompact.so leads a program there.
 */
#ifndef HARNESS_SHARED_VIEW_H
#define HARNESS_SHARED_VIEW_H

#define SYSTEM_NODES "/sys/devices/system/node"
#define SYSTEM_PROCESSORS "/sys/devices/system/cpu"

/* The folder's real path. */
#define VIEW_VARIABLE "OMPACT_VIEW"

/* Set only if the processors are invented: how many there are, and one more than the highest. */
#define VIEW_PROCESSORS_VARIABLE "OMPACT_VIEW_PROCESSORS"

/* In the folder. The last four are there only if the processors are invented. */
#define VIEW_NODES "/node"
#define VIEW_STATUS "/status" /* Lines that replace those of /proc/PID/status. */
#define VIEW_ALLOWED_NODES VIEW_NODES "/has_memory"
#define VIEW_PROCESSORS "/cpu"
#define VIEW_ALLOWED_PROCESSORS VIEW_PROCESSORS "/online"
#define VIEW_CPUINFO "/cpuinfo"
#define VIEW_NEAR_DEVICES "/local_cpus" /* For every device: they are this machine's. */

/* The first lines of a node's meminfo. Each takes the node and a number of KiB. */
#define VIEW_MEMINFO_FORMAT              \
    "Node %u MemTotal:       %8llu kB\n" \
    "Node %u MemFree:        %8llu kB\n" \
    "Node %u MemUsed:        %8llu kB\n" \
    "Node %u AnonPages:      %8llu kB\n"

#endif

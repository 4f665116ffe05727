/*
 * What a generated program prints, one line for each step:
 *
 *     PROCESS WORDS... [| COUNT...] [# ROOM...]
 *
 * The words tell the call and its result. The counts are pages, by `enum bin`. The rooms are the
 * free pages of each HBW node. A guest begins each program with "program SEED", and whoever waits
 * for a process prints "PROCESS ended: HOW".
 */
#ifndef SUITES_SELF_KERNEL_TRACE_H
#define SUITES_SELF_KERNEL_TRACE_H

/* Makes an emulated thread give the rooms in every line while its policy is MPOL_BIND. */
#define BOUND_ROOMS_VARIABLE "GENERATED_BOUND_ROOMS"

/* Each socket has one processor. Its ordinary node has its number, and the HBW nodes follow. */
enum { SOCKETS_MAX = 2, PAGE_BYTES = 4096, CAPACITY_PAGES = 4096 };

/* The first bins are the nodes. */
enum bin { BIN_ABSENT = 2 * SOCKETS_MAX, BIN_UNMAPPED, BIN_DENIED, BIN_OTHER, BIN_COUNT };

#endif

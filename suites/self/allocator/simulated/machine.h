/*
 * The machine that the allocator's unit tests run it on: a pretended memkind, NUMA kernel and host
 * runtime, so that every kind, node and failure can be had anywhere. The allocator's own objects
 * are linked to these with --wrap. The real ones are met in programs_test.sh.
 */
#ifndef SUITES_SELF_ALLOCATOR_SIMULATED_MACHINE_H
#define SUITES_SELF_ALLOCATOR_SIMULATED_MACHINE_H

#include "allocator/env_value.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SIMULATED_NODES = 64, NO_NODE = -1 };

/* With this in the environment, a constructor asks for the default allocator before its own ran. */
#define ASK_AT_START_UP "SIMULATED_ASK_AT_START_UP"

struct page_policy {
    int mode;
    uint64_t nodes;
};

struct heap_block {
    char *base;
    size_t size;
    const char *kind; /* "HBW" for MEMKIND_HBW. */
};

struct system_file {
    const char *path, *text;
};

struct machine {
    /* What tests set. */
    const char *missing;     /* A part of the name of the library or symbol that is not found. */
    const char *unavailable; /* Kinds, each between blanks. */
    size_t skew;             /* Where in a page memkind's blocks start. */
    const struct system_file *files; /* Of /sys. A null path ends them. */
    uint64_t allowed_nodes, high_bw_nodes, large_cap_nodes;
    size_t room[SIMULATED_NODES]; /* In pages. What does not fit spills to node 0. */
    int callers_node;
    long physical_pages;
    bool libc_fails, memkind_fails, mlock_fails, mbind_fails, pool_fault;
    bool numa_forbidden, move_pages_forbidden, pages_swapped_out;
    size_t libc_fails_from; /* A size; 0 for none. */

    /* What tests read. */
    _Atomic long libc_blocks;
    long memkind_blocks, locked_pages, pages_queried, mbind_calls, move_calls, unlock_calls;
    _Atomic long mutex_calls;
    struct heap_block last;
    allocator_handle default_at_start_up;
    struct page_policy (*policy_of)(const void *address);
    int (*node_of)(const void *address);
    bool (*is_locked)(const void *address);

    /* The library does not export it. */
    const char *(*env_value_parse)(const char *text, struct env_value *value);
};

/* The state of libhost.so, which tests load when they want a host runtime. */
struct host {
    uintptr_t default_allocator;
    int level, team, devices;
    int ancestors[4];
};

/* Between the files of the simulation. */
extern struct machine simulated_machine;
void kernel_set_policy(const void *start, size_t size, struct page_policy policy);
struct page_policy kernel_policy_of(const void *address);
int kernel_node_of(const void *address);
bool kernel_is_locked(const void *address);

#endif

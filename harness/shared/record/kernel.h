/* What the real kernel tells about a process. Nothing here allocates or passes a wrapper. */
#ifndef HARNESS_SHARED_RECORD_KERNEL_H
#define HARNESS_SHARED_RECORD_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

/* The C library's syscall(), past our own wrapper of it. */
long kernel_call(long number, long a, long b, long c, long d, long e, long f);

struct process_stats {
    uint64_t started;
    uint64_t faults; /* Every first touch of a page is one. */
};

/* False if the process is gone, or as good as gone. */
bool kernel_process_stats(pid_t pid, struct process_stats *stats);
uint64_t kernel_own_faults(void);

/* Has the kernel write to a page of zeros. False where a write of ours would raise SIGBUS. */
bool kernel_claim_page(void *page);

/* Reads which pages of a process are resident. */
struct residency {
    int pagemap; /* -1 where there is none to read; then only our own pages can be seen. */
    bool is_own;
};

enum { RESIDENCY_PAGES_MAX = 512 };

struct residency residency_open(pid_t pid);
void residency_read(const struct residency *residency, uintptr_t start, size_t pages,
                    bool resident[]);
void residency_close(const struct residency *residency);

/* The node that a page of a process is really on, or a negative number. */
void kernel_nodes_of(pid_t pid, uintptr_t start, size_t pages, int nodes[]);

/* The first 64 of the nodes that the policy of our own page names. */
uint64_t kernel_policy_nodes(uintptr_t address);

/* The highest number of a real NUMA node. */
int kernel_last_node(void);

static inline size_t kernel_page_size(void)
{
    return (size_t)getpagesize();
}

#endif

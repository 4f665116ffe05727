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
    uintptr_t start_of_heap;
    bool is_running;
    bool is_forked; /* It has not run exec since. */
};

/* False if the process is gone, or as good as gone. */
bool kernel_process_stats(pid_t pid, struct process_stats *stats);
uint64_t kernel_own_faults(void);
uint64_t kernel_thread_faults(pid_t pid, pid_t thread);

/* Makes a string of what one read gives. If the file cannot be opened, `text` stays as it is. */
bool kernel_read_file(const char *path, char *text, size_t size);

/* Calls `visit` on each line of a file, cut to a few hundred bytes. False if there is no file. */
bool kernel_read_lines(const char *path, void (*visit)(const char *line, void *context),
                       void *context);

/* Whether every page of our own range is mapped. */
bool kernel_has_mapped(uintptr_t start, size_t size);

/* Has the kernel read from a page of our own. False where a read of ours would raise a signal. */
bool kernel_read_page(uintptr_t address);

/* Whether we have CAP_SYS_NICE, which root often lacks in a container. */
bool kernel_lets_move_all(void);

/* Has the kernel write to a page of zeros. False where a write of ours would raise SIGBUS. */
bool kernel_claim_page(void *page);

/* Reads which pages of a process are resident. */
struct residency {
    int pagemap; /* -1 where there is none to read; then only our own pages can be seen. */
    bool is_own;
};

enum { RESIDENCY_PAGES_MAX = 512 };

enum presence {
    ABSENT,
    BORROWED,       /* It is a file's, or of shared memory, and mapped elsewhere too. */
    BORROWED_ALONE, /* The same, but only here. */
    INHERITED,      /* It is shared since a fork, or is the page of zeros. */
    OWNED,
};

struct residency residency_open(pid_t pid);

/* False if the kernel does not tell. */
bool residency_read(const struct residency *residency, uintptr_t start, size_t pages,
                    enum presence presences[]);
void residency_close(const struct residency *residency);

/* The node that a page of a process is really on, or a negative number. */
void kernel_nodes_of(pid_t pid, uintptr_t start, size_t pages, int nodes[]);

static inline size_t kernel_page_size(void)
{
#ifdef __x86_64__
    return 4096; /* A constant saves a twentieth of the instructions of a loop on HBW. */
#else
    return (size_t)getpagesize();
#endif
}

#endif

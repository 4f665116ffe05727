/*
 * How code in a worker steers the shim that was preloaded under it.
 *
 * Only back-end calls made between enter() and leave() on the same thread are the subject's:
 * they alone are counted, failed and recorded. A recorded block may be released from anywhere.
 */
#ifndef HARNESS_SHARED_CONTROL_H
#define HARNESS_SHARED_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Fault points: memkind/KIND and available/KIND (KIND in lower case, as hbw_preferred), malloc
 * (with all its variants), mmap, mlock, numa, gpu/MEMORY, and pool (inside the reference).
 * A pattern is a point, a prefix that ends in a star, or "memory": every point that hands out
 * memory, which leaves out available/KIND and pool. Calls are counted per pattern, from arming.
 */
enum { FAULT_PATTERN_MAX = 64, FAULTS_ARMED_MAX = 64, WATCHED_RANGES_MAX = 256 };

enum fault_when { FAULT_AT_CALL, FAULT_FROM_CALL, FAULT_BY_CHANCE };

struct fault {
    char pattern[FAULT_PATTERN_MAX];
    enum fault_when when;
    uint64_t call; /* From 1. */
    double chance; /* From 0 to 1. */
    uint64_t seed;
};

enum backend { BACKEND_MALLOC, BACKEND_MEMKIND, BACKEND_MMAP, BACKEND_NUMA, BACKEND_COUNT };

struct holdings {
    size_t blocks;
    size_t bytes;
};

struct held_block {
    uintptr_t address;
    size_t size;
    enum backend backend;
    const char *kind; /* As in fault points; NULL unless from memkind. */
    const void *caller;
};

enum misuse_kind { MISUSE_DOUBLE_FREE, MISUSE_UNKNOWN_POINTER, MISUSE_WRONG_KIND };

static inline const char *misuse_name(enum misuse_kind kind)
{
    static const char *const names[] = { "double free", "free of an unknown pointer",
                                         "free to the wrong kind" };

    return names[kind];
}

struct misuse {
    enum misuse_kind kind;
    uintptr_t address;
    const char *obtained_as; /* A kind or a back end, where known. */
    const char *released_as;
    const void *obtained_by;
    const void *released_by;
};

struct shim_control {
    void (*enter)(void);
    void (*leave)(void);
    bool (*has_entered)(void); /* This thread. */

    /* Several faults may be armed at once. False if the pattern matches no point. */
    bool (*arm)(const struct fault *fault);
    void (*disarm_all)(void);

    /* Since the process began, over the points that match. Calls include the failed ones. */
    uint64_t (*calls)(const char *pattern);
    uint64_t (*failures)(const char *pattern);

    struct holdings (*holdings)(enum backend backend);

    /* The recorded block that holds this address, if any. */
    bool (*find_block)(const void *address, struct held_block *block);

    /* How many bad releases there were. They are not passed on to the back end. */
    size_t (*misuses)(struct misuse *first);

    /*
     * Refuses a request that would take the recorded blocks of the HBW kinds past `bytes`, which
     * counts as a failure at its point. SIZE_MAX lifts the limit.
     */
    void (*limit_hbw)(size_t bytes);

    /*
     * Watches a range for any page of it being unmapped, trimmed off the heap or discarded with
     * madvise, by any thread. False if there are too many. Call these from one thread.
     */
    bool (*watch)(const void *address, size_t size);

    /* Ends the watching, and tells how many of the ranges lost a page. */
    size_t (*unwatch_all)(void);

    /* From now on, what the machine refuses any thread sets bit 1 << enum resource there. */
    void (*report_refusals_in)(_Atomic unsigned *mask);

    /* Does memkind's one-time set-up, which is slow and must not meet a fault. */
    void (*warm_up)(void);

    /*
     * Memcheck takes all of memkind's heap for a root, so a lost block there whose header points
     * to itself would count as reachable. This hides such pointers. No block may be used after it.
     */
    void (*prepare_leak_check)(void);
};

/* The name under which the shim exports its table, for dlsym. */
#define SHIM_CONTROL_SYMBOL "ompact_private_shim_control"

#endif

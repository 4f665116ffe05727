/* Callbacks for memory that is obtained and released, for code that caches facts about memory. */
#ifndef OMPACT_HOOKS_H
#define OMPACT_HOOKS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum ompact_hooks_level {
    /* Every block of malloc, new, memkind, OpenMP and the GPU runtimes. */
    OMPACT_HOOKS_BLOCKS = 1,

    /* Pages that come from the system or go back: mmap, munmap, mremap, brk and madvise. */
    OMPACT_HOOKS_SYSTEM = 2
};

/*
 * Runs on the thread that made the call: just after memory is obtained, or just before it is
 * released. It may use malloc, free, new and delete, and those calls are told to no callback.
 * It must not throw, jump out, start a thread or call another allocator.
 */
typedef void ompact_hook(void *address, size_t length, void *data);

/* The levels that work in this process, or-ed together. The first call tries them out. */
int ompact_hooks_support(void);

/*
 * For one level. Either callback may be NULL. Returns 0, or -1 with errno set: ENOTSUP if the level
 * does not work here, EINVAL for a bad level or no callback, ENOSPC beyond 64 registrations.
 */
int ompact_hooks_register(enum ompact_hooks_level level, ompact_hook *obtained,
                          ompact_hook *released, void *data);

/*
 * Undoes a registration with the same arguments, and waits for its callbacks on other threads to
 * return. Called from a callback, it does not wait. Returns 0, or -1 with errno set to ENOENT.
 */
int ompact_hooks_unregister(enum ompact_hooks_level level, ompact_hook *obtained,
                            ompact_hook *released, void *data);

#ifdef __cplusplus
}
#endif

#endif

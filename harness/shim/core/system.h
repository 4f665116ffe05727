/* Memory on its way from the operating system, and back to it. */
#ifndef HARNESS_SHIM_CORE_SYSTEM_H
#define HARNESS_SHIM_CORE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum system_event {
    SYSTEM_MAPPED,     /* Told afterwards. */
    SYSTEM_UNMAPPING,  /* Told beforehand. */
    SYSTEM_DISCARDING, /* Told beforehand: the range stays mapped, but loses its pages. */
};

/*
 * Hears of every call, observed or not, though not of its own. It may be called from inside a back
 * end that holds a lock, so it must not allocate.
 */
typedef void system_observer(enum system_event event, uintptr_t address, size_t length);

/* For good. There is room for a few. */
void system_observer_add(system_observer *observer);

enum system_change {
    CHANGE_NONE, /* The call failed. */
    CHANGE_UNMAPPED,
    CHANGE_REMAPPED,
    CHANGE_DISCARDED, /* MADV_DONTNEED */
    CHANGE_OFFERED,   /* MADV_FREE */
    CHANGE_REMOVED,   /* MADV_REMOVE */
};

/* In whole pages. */
struct system_outcome {
    enum system_change change;
    uintptr_t address;
    size_t length;
    uintptr_t new_address;
    size_t new_length;
};

/* Brackets each call that may take pages away. It must not allocate either. */
struct system_follower {
    bool (*before)(uintptr_t address, size_t length); /* False if it wants no `after`. */
    void (*after)(const struct system_outcome *outcome);
    void (*shared)(uintptr_t address, size_t length);    /* After a mapping with MAP_SHARED. */
    bool (*may_remap)(uintptr_t address, size_t length); /* Before a range grows or moves. */

    /* Told of a new mapping that has no page yet. */
    void (*fresh)(uintptr_t address, size_t length);
};

void system_follower_set(const struct system_follower *follower);

/*
 * libc's calls of its own mmap, munmap, mremap, madvise and brk pass no wrapper. This diverts those
 * functions' entries so that observers hear of them too, and tells whether that worked.
 */
bool system_hear_inside_libc(void);

/* The system calls, told to the observers. They behave as libc's functions do. */
void *system_mmap(void *address, size_t length, int protection, int flags, int file, long offset);
int system_munmap(void *address, size_t length);
void *system_mremap(void *address, size_t old_length, size_t length, int flags, void *target);
int system_madvise(void *address, size_t length, int advice);

/* Zeroed pages for the shim's own tables, for good; or NULL. Nobody is told, and errno is kept. */
void *system_take_pages(size_t length);
void *system_take_page_at(uintptr_t address);

/* Makes the look-up that taking pages needs. Inside dlerror's own malloc, it would be fatal. */
void system_prepare(void);

size_t system_round_to_pages(size_t length);

#endif

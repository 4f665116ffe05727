/*
 * The one path that every wrapped call takes: fault point, observers, ledger.
 *
 * A wrapper brackets the real routine with a begin and an end. The end is due even after a refusal.
 *
 *     struct call call = CALL(SOURCE_OPENMP, POINT_NONE, size);
 *     return obtain_end(&call, obtain_begin(&call) ? real_omp_alloc(size, allocator) : NULL);
 *
 * Calls made inside an OpenMP call nest under it, except further OpenMP calls, which are ignored.
 * Calls made inside a call of any other source are the back end's own, and are not observed.
 * The exception is a program's malloc that takes its blocks from a special kind of memkind.
 */
#ifndef HARNESS_SHIM_CORE_CALL_H
#define HARNESS_SHIM_CORE_CALL_H

#include "harness/shared/block.h"
#include "harness/shared/points.h"

struct call {
    struct allocation block; /* What is asked for. Its address is 0 until the call has succeeded. */
    struct allocation old; /* What is released or resized, or zeros. Only an address if unknown. */
    uintptr_t allocator;   /* The handle, in an OpenMP call. */
    struct call *outer;    /* The OpenMP call that caused this one, or NULL. */
    const void *label;     /* From a ledger macro, to be recorded instead of the caller. */
    enum point point;
    bool injected;  /* A fault point refused it. */
    bool refused;   /* A fault point or an observer did. */
    bool old_known; /* The ledger had `old`. */
    bool observed;
    bool ignored;
    bool serves_heap; /* It is that of a malloc which is built on memkind. */
};

/* Member by member: compilers clear a struct of this size with a loop that is slow to start. */
static inline struct call call_of(enum source source, enum point point, size_t size,
                                  const void *caller)
{
    struct call call;

    call.block = (struct allocation){ .size = size, .caller = caller, .source = (uint8_t)source };
    call.old = (struct allocation){ 0 };
    call.allocator = 0;
    call.outer = NULL;
    call.label = NULL;
    call.point = point;
    call.injected = call.refused = call.old_known = call.observed = call.ignored = false;
    call.serves_heap = false;
    return call;
}

/* Only for the body of the exported wrapper itself, whose caller it notes. */
#define CALL(source, point, size) call_of(source, point, size, __builtin_return_address(0))

/* False: do not call the real routine, but fail as it would. */
bool obtain_begin(struct call *call);

/* Returns `result`, which is NULL after a failure. Sets errno to ENOMEM after a refusal. */
void *obtain_end(struct call *call, void *result);

/* False: the release is a misuse and must not be passed on. The pointer is not NULL. */
bool release_begin(struct call *call, const void *pointer);
void release_end(struct call *call);

/* Instead of release_end, if the real routine failed and the block stays. */
void release_undo(struct call *call);

/* For realloc. The pointer may be NULL. A NULL result keeps the old block, unless the size is 0. */
bool resize_begin(struct call *call, const void *pointer);
void *resize_end(struct call *call, void *result);

/*
 * Sees the observed calls of some sources, on their own threads and with no lock held. Any member
 * may be NULL. An observer may allocate: its own calls are not observed.
 */
struct observer {
    unsigned sources; /* A mask of 1 << source. */

    /* After the fault point, and only if that let the call pass. False refuses the call. */
    bool (*before_obtain)(struct call *call);

    /* After failures and refusals too. The block is recorded afterwards, with its tag. */
    void (*after_obtain)(struct call *call);

    /* call->old is still there. If this is a resize that then fails, it stays. */
    void (*before_release)(const struct call *call);

    /* call->old is gone. In a resize this comes before after_obtain. */
    void (*after_release)(const struct call *call);

    /* Before the back end gets to see it, and perhaps to abort. Whatever the sources. */
    void (*misused)(const struct misuse *misuse);
};

/* Above the serial of every block so far. */
uint64_t call_next_serial(void);

/* Whether an observed or labelled block is from before a fork, and so the parent's to free. */
bool block_is_inherited(const struct allocation *block);

/* Counts a bad release and tells the observers. True if it is still to be passed on. */
bool misuse_report(const struct misuse *misuse);
size_t misuse_count(struct misuse *first);

/* For good. There is room for a few. */
void observer_add(const struct observer *observer);

#endif

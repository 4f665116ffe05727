/* Call stacks. Call these quietly. */
#ifndef HARNESS_SHIM_TRACER_STACK_H
#define HARNESS_SHIM_TRACER_STACK_H

#include "harness/shared/record/record.h"

enum { BACKTRACE_FRAMES = STACK_DEPTH + 8 };

/* Return addresses, innermost first, and where on the stack each was found. */
struct backtrace {
    size_t length;
    bool repeatable; /* Every step has its slot. */
    struct backtrace_frame {
        uintptr_t address;
        const uintptr_t *slot;
    } frames[BACKTRACE_FRAMES];
};

/*
 * Unwinds, which is slow. The backtrace starts at the frame that `caller` returns to; with NULL, in
 * a signal handler, at the instruction that was interrupted.
 */
void backtrace_take(struct backtrace *backtrace, const void *caller);

static inline struct backtrace backtrace_of_caller(const void *caller)
{
    return (struct backtrace){ .length = 1, .frames = { { .address = (uintptr_t)caller } } };
}

struct named_stack {
    struct record_stack stack;
    uint64_t hash;     /* The same in every run. */
    bool from_program; /* The program made the call itself, not through a runtime. */
};

/*
 * Keeps the program's own frames, up to where the runtime or libc called it: what lies beyond
 * differs from thread to thread. Drops the rest from the backtrace too. Takes the record's lock.
 */
struct named_stack backtrace_name(struct backtrace *backtrace);

/* Takes a backtrace and names it. */
struct named_stack stack_from(const void *caller);

#endif

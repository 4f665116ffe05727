/* Call stacks. Call these quietly. */
#ifndef HARNESS_SHIM_TAP_STACK_H
#define HARNESS_SHIM_TAP_STACK_H

#include "harness/shared/record/record.h"

enum { TRAIL_STEPS = STACK_DEPTH + 8 };

/* Return addresses, innermost first, and where on the stack each was found. */
struct trail {
    size_t length;
    bool repeatable; /* Every step has its slot. */
    struct step {
        uintptr_t address;
        const uintptr_t *slot;
    } steps[TRAIL_STEPS];
};

/* Unwinds, which is slow. The trail starts at the frame that `caller` returns to. */
void trail_take(struct trail *trail, const void *caller);

static inline struct trail trail_of_caller(const void *caller)
{
    return (struct trail){ .length = 1, .steps = { { .address = (uintptr_t)caller } } };
}

/* From a signal handler: it starts at the instruction that was interrupted. */
void trail_take_interrupted(struct trail *trail);

/* Quick: whether a trail that was taken from this very depth is the current one again. */
static inline bool trail_is_current(const struct trail *trail)
{
    for (size_t i = 0; i < trail->length; i++) {
        if (*trail->steps[i].slot != trail->steps[i].address)
            return false;
    }
    return true;
}

struct named_stack {
    struct record_stack stack;
    uint64_t hash;     /* The same in every run. */
    bool from_program; /* No plumbing stood between the program and the call. */
};

/*
 * Keeps the program's own frames, up to where the runtime or libc called it: what lies beyond
 * differs from thread to thread. Drops the rest from the trail too. Takes the record's lock.
 */
void trail_name(struct trail *trail, struct named_stack *named);

#endif

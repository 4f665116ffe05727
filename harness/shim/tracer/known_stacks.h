/*
 * Unwinding takes microseconds, so a stack that comes again is recognised from its return
 * addresses, at the places where they lay before. Safe from any thread, without a lock.
 */
#ifndef HARNESS_SHIM_TRACER_KNOWN_STACKS_H
#define HARNESS_SHIM_TRACER_KNOWN_STACKS_H

#include "harness/shim/tracer/stack.h"

/* `key` has to differ wherever the depth of the stack does. NULL if the current stack is new. */
struct record_site *known_stack_find(uint64_t key);

/* The backtrace is the current one, and repeatable. */
void known_stack_add(uint64_t key, const struct backtrace *backtrace, struct record_site *site);

#endif

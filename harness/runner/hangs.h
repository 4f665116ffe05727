/* Where a subject has hung, so that the same hang is not waited out again and again. */
#ifndef HARNESS_RUNNER_HANGS_H
#define HARNESS_RUNNER_HANGS_H

#include "harness/subject/subject.h"

enum { HANG_PLACES_MAX = 16 };

/* The offsets of the two innermost frames in the subject, or 0. */
struct hang_place {
    uintptr_t offset, caller;
};

/* Zeroed, it knows of none. It is about one subject at a time. */
struct hangs {
    const struct subject *subject;
    size_t count;
    struct hang_place places[HANG_PLACES_MAX];
};

/* For a job that used up its whole time limit. The stack is as job/stack.h describes it. */
void hangs_add(struct hangs *hangs, const struct subject *subject, const char *stack);

/* Whether it has hung often enough for its jobs to be stopped as soon as they stand still. */
bool hangs_are_usual(const struct hangs *hangs, const struct subject *subject);

/* With another caller, the same code may well have been about to return. */
enum likeness { LIKE_NO_HANG, LIKE_A_HANG, LIKE_A_HANG_AND_ITS_CALLER };

/* Whether a job that was stopped so stood where an earlier one hung. */
enum likeness hangs_compare(const struct hangs *hangs, const char *stack);

#endif

/* A rule that a run of a scenario broke. Plain data: it crosses from the job to the command. */
#ifndef HARNESS_SCENARIO_MODEL_VIOLATION_H
#define HARNESS_SCENARIO_MODEL_VIOLATION_H

#include "harness/rules/rules.h"
#include "harness/scenario/scenario.h"

enum symptom {
    /* A run can go on after these. */
    SYMPTOM_MISALIGNED,
    SYMPTOM_NOT_ZEROED,
    SYMPTOM_REFUSED,  /* NULL, where a block was due. */
    SYMPTOM_SERVED,   /* A block, where none was allowed. */
    SYMPTOM_SURVIVED, /* NULL, where the program had to end. */
    SYMPTOM_UNMET,    /* The scenario's own expectation. */
    SYMPTOM_LEAK,

    /* After these, nothing that the process shows can be trusted. */
    SYMPTOM_WRONG_DEFAULT,
    SYMPTOM_UNUSABLE, /* The block cannot be as large as was asked. */
    SYMPTOM_OVERLAP,
    SYMPTOM_DAMAGED,
    SYMPTOM_BAD_RELEASE,
    SYMPTOM_MEMCHECK,
    SYMPTOM_DIED,
    SYMPTOM_HUNG,
    SYMPTOM_COUNT,
};

static inline bool symptom_is_fatal(enum symptom symptom)
{
    return symptom > SYMPTOM_LEAK;
}

enum { VIOLATIONS_MAX = 8, VIOLATION_TEXT_MAX = 200 };

struct violation {
    enum symptom symptom;
    enum rule_id rule;
    size_t step;  /* Its index in the completed scenario; the count for the whole of it. */
    size_t round; /* How often the whole scenario had been played before, in search of a leak. */
    size_t alignment;  /* The one that was due. */
    bool from_history; /* It holds only because of how earlier requests turned out. */
    bool undecided;    /* A leak that there was no time to prove. It is never a failure. */
    char expected[VIOLATION_TEXT_MAX];
    char observed[VIOLATION_TEXT_MAX];
};

/* The first for each symptom and rule. */
struct violations {
    size_t count;
    struct violation items[VIOLATIONS_MAX];
    struct violation spare;
};

/*
 * Adds one, unless there is one like it or no room. A fatal one always finds room. Returns where
 * the caller may fill in the other fields, which is a spare if it was not added.
 */
PRINTF_LIKE(6, 7)
struct violation *violations_add(struct violations *violations, enum symptom symptom,
                                 enum rule_id rule, size_t step, const char *expected,
                                 const char *observed, ...);

/* In symptom and rule. */
bool violations_alike(const struct violation *one, const struct violation *other);

/* Makes one safe to read that lay where the subject could write. False if it is nonsense. */
bool violation_sanitize(struct violation *violation);

bool violations_are_fatal(const struct violations *violations);

#endif

/* A scenario: a conforming program that uses the allocator routines, as a list of steps. */
#ifndef HARNESS_SCENARIO_SCENARIO_H
#define HARNESS_SCENARIO_SCENARIO_H

#include "harness/base/text.h"
#include "harness/omp/api.h"
#include "harness/shared/control.h"
#include "harness/shared/setting.h"

enum {
    SCENARIO_STEPS_MAX = 20000,
    SCENARIO_THREADS_MAX = 8,
    SCENARIO_NESTING_MAX = 4,
    SCENARIO_CALLS_MAX = 100000000,
    SCENARIO_TRAITS_MAX = 13,
};

/*
 * Steps name allocators and blocks by slot. Allocator slots start with the null handle and the
 * predefined allocators, in the order of enum constant, and all fit in a slot_set.
 */
enum { SLOT_NULL, SLOT_DEFAULT_MEM, SLOT_FIRST_CREATED = 9, ALLOCATOR_SLOTS = 64 };
enum { BLOCK_NULL, BLOCK_SLOTS = 1025 };

typedef uint64_t slot_set;

#define SLOT_OF(constant) ((unsigned)(constant)-ALLOCATOR_NULL)
#define SLOT_BIT(slot) ((slot_set)1 << (slot))

/*
 * A place is an implicit task. The initial thread and the POSIX threads come first, by number;
 * the members of the open parallel region follow.
 */
enum { PLACE_FIRST_MEMBER = SCENARIO_THREADS_MAX, PLACE_COUNT = 2 * SCENARIO_THREADS_MAX };

enum action {
    ACTION_ALLOC,
    ACTION_ALIGNED_ALLOC,
    ACTION_CALLOC,
    ACTION_ALIGNED_CALLOC,
    ACTION_REALLOC,
    ACTION_FREE,
    ACTION_CREATE,
    ACTION_DESTROY,
    ACTION_SET_DEFAULT,
    ACTION_GET_DEFAULT,
    ACTION_EXIT,
    ACTION_FAIL,
    ACTION_HEAL,
    ACTION_REPEAT,
    ACTION_PARALLEL,
    ACTION_CONCURRENT,
    ACTION_END,
    ACTION_COUNT,
};

enum request_outcome { OUTCOME_ANY, OUTCOME_BLOCK, OUTCOME_NULL, OUTCOME_ABORT, OUTCOME_COUNT };

struct expectation {
    enum request_outcome outcome;
    bool assumed;     /* If it is not met, the scenario cannot be judged. */
    size_t alignment; /* Of a block; or 0. */
};

struct trait {
    enum constant key;
    bool named;
    size_t value; /* An enum constant if named; else a number, or for fb_data a slot. */
};

struct recipe {
    enum constant space;
    unsigned trait_count;
    struct trait traits[SCENARIO_TRAITS_MAX];
};

struct scenario_step {
    enum action action;
    unsigned line; /* 0 for a step that was added to tidy up. */
    unsigned thread;
    bool in_task;   /* The call is made in an undeferred explicit task. */
    bool anonymous; /* The block is released through the null handle. */
    unsigned allocator;
    unsigned block;   /* Takes the result, or is freed. */
    unsigned source;  /* Is resized. */
    size_t size;      /* Of the block, or of one element. */
    size_t count;     /* Of elements, rounds or threads. */
    size_t alignment; /* The argument of the aligned routines. */
    struct expectation expectation;
    union {
        struct recipe recipe;
        struct fault fault;
    };
};

/* Zeroed, it is empty and holds for every setting. */
struct scenario {
    bool has_setting;
    enum setting setting;
    bool limits_hbw;
    size_t hbw_capacity;
    struct scenario_step *steps;
    size_t count;

    /* From the first slot of each that takes a name. Without one, a name is made up. */
    struct strings allocator_names;
    struct strings block_names;
};

void scenario_add(struct scenario *scenario, const struct scenario_step *step);

/* All but the steps. */
struct scenario scenario_copy_setup(const struct scenario *scenario);
struct scenario scenario_copy(const struct scenario *scenario);
void scenario_free(struct scenario *scenario);

bool scenario_uses(const struct scenario *scenario, enum action action);

/* What the scenario needs and the subject lacks, or NULL. */
const char *scenario_missing(const struct scenario *scenario, const bool has[ROUTINE_COUNT],
                             const struct profile *profile);

/* The index of the `end` that closes the step at `opening`. */
size_t matching_end(const struct scenario_step *steps, size_t opening);

/* The fault points that default memory does without. NULL ends the list. */
extern const char *const special_patterns[];

/* NULL if the recipe does not give it, or gives it as omp_atv_default. */
const struct trait *recipe_trait(const struct recipe *recipe, enum constant key);
size_t recipe_value(const struct recipe *recipe, enum constant key, size_t otherwise);
bool recipe_says_default(const struct recipe *recipe);
void recipe_add(struct recipe *recipe, enum constant key, size_t value);

/* Whether the trait's values are numbers or handles, as opposed to names. */
bool key_takes_number(enum constant key);

/* The named values that a trait allows, omp_atv_default aside. Those of 6.0 come last. */
size_t key_values(enum constant key, const enum constant **values);

static inline bool action_is_request(enum action action)
{
    return action <= ACTION_REALLOC;
}

static inline bool action_is_call(enum action action)
{
    return action <= ACTION_GET_DEFAULT;
}

static inline bool action_is_aligned(enum action action)
{
    return action == ACTION_ALIGNED_ALLOC || action == ACTION_ALIGNED_CALLOC;
}

static inline bool action_zeroes(enum action action)
{
    return action == ACTION_CALLOC || action == ACTION_ALIGNED_CALLOC;
}

static inline bool action_is_region(enum action action)
{
    return action == ACTION_PARALLEL || action == ACTION_CONCURRENT;
}

static inline bool action_opens(enum action action)
{
    return action == ACTION_REPEAT || action_is_region(action);
}

/* Of an action that is a call. */
enum routine action_routine(enum action action);

/* The bytes that a request asks for; SIZE_MAX if that overflows. */
size_t step_bytes(const struct scenario_step *step);

#endif

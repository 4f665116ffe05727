/* A scenario: a conforming program that uses the allocator routines, as a list of steps. */
#ifndef HARNESS_SCENARIO_SCENARIO_H
#define HARNESS_SCENARIO_SCENARIO_H

#include "harness/base/text.h"
#include "harness/omp/request.h"
#include "harness/omp/traits.h"
#include "harness/shared/control.h"
#include "harness/shared/setting.h"

enum {
    SCENARIO_STEPS_MAX = 20000,
    SCENARIO_THREADS_MAX = 8,
    SCENARIO_NESTING_MAX = 4,
    SCENARIO_CALLS_MAX = 100000000,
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
 * Implicit tasks are numbered. Those of the initial thread and the POSIX threads come first;
 * the members of the open parallel region follow.
 */
enum { TASK_FIRST_MEMBER = SCENARIO_THREADS_MAX, TASK_COUNT = 2 * SCENARIO_THREADS_MAX };

enum action {
    ACTION_REQUEST,
    ACTION_FREE,
    ACTION_CREATE,
    ACTION_DESTROY,
    ACTION_SET_DEFAULT,
    ACTION_GET_DEFAULT,
    ACTION_EXIT,
    ACTION_FAIL,
    ACTION_HEAL,
    ACTION_DRAIN,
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

/* What an allocator is made from. The traits have no gaps, and fb_data names a slot. */
struct recipe {
    enum constant space;
    struct omp_traits traits;
};

struct scenario_step {
    enum action action;
    unsigned line; /* 0 for a step that was added to tidy up. */
    unsigned thread;
    bool explicit_task; /* The call is made in an undeferred explicit task. */
    bool anonymous;     /* The block is released through the null handle. */
    unsigned allocator;
    unsigned block;  /* Takes the result, or is freed. */
    unsigned source; /* Is resized. */
    size_t count;    /* Of rounds or threads. */
    struct omp_request args;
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
void scenario_append(struct scenario *scenario, const struct scenario *more);

/* All but the steps. */
struct scenario scenario_copy_setup(const struct scenario *scenario);
struct scenario scenario_copy(const struct scenario *scenario);
void scenario_free(struct scenario *scenario);

/* As AUTO_FREE. */
#define AUTO_SCENARIO __attribute__((cleanup(scenario_free)))

bool scenario_uses(const struct scenario *scenario, enum action action);

/* What the scenario needs and the subject lacks, or NULL. */
const char *scenario_missing(const struct scenario *scenario, const bool has[ROUTINE_COUNT],
                             const struct profile *profile);

/* The index of the `end` that closes the step at `opening`. */
size_t matching_end(const struct scenario_step *steps, size_t opening);

/* The fault points that default memory does without. NULL ends the list. */
extern const char *const special_patterns[];

bool recipe_says_default(const struct recipe *recipe);

/* The default space without traits. A subject may refuse any other. */
static inline bool recipe_must_be_granted(const struct recipe *recipe)
{
    return traits_count(&recipe->traits) == 0 &&
           (recipe->space == SPACE_DEFAULT || recipe->space == SPACE_NULL);
}

static inline bool action_is_call(enum action action)
{
    return action <= ACTION_GET_DEFAULT;
}

static inline bool action_is_region(enum action action)
{
    return action == ACTION_PARALLEL || action == ACTION_CONCURRENT;
}

static inline bool action_opens(enum action action)
{
    return action == ACTION_REPEAT || action_is_region(action);
}

/* Of a step that is a call. */
enum routine step_routine(const struct scenario_step *step);

#endif

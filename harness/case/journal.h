/*
 * What a case's job keeps in its shared area: the steps of the current trial, and how it went.
 * It is written ahead of each step, so that it still tells the story after a crash or a hang.
 */
#ifndef HARNESS_CASE_JOURNAL_H
#define HARNESS_CASE_JOURNAL_H

#include "harness/case/suite.h"
#include "harness/omp/request.h"
#include "harness/omp/traits.h"

#include <limits.h>

enum {
    /* The id of a predefined allocator is its enum constant; those of created ones follow. */
    FIRST_CREATED_ID = CONSTANT_COUNT,
    ALLOCATOR_IDS = FIRST_CREATED_ID + 320,
    BLOCK_IDS = 1024,
    NO_BLOCK = BLOCK_IDS,
    STEPS_MAX = 2048,
};

#define NO_TRIAL UINT_MAX
#define JOURNAL_MAGIC UINT64_C(0x6f6d706163746a31)

enum step_kind {
    STEP_OTHER,       /* journal.calling says what. */
    STEP_TRAIT,       /* trait: one of those for the next STEP_CREATE. */
    STEP_CREATE,      /* allocator, space, count */
    STEP_DESTROY,     /* allocator */
    STEP_SET_DEFAULT, /* allocator */
    STEP_GET_DEFAULT, /* allocator: where the handle is kept. */
    STEP_REQUEST,     /* routine, block, other_block, allocator, other_allocator, the sizes */
    STEP_FREE,        /* block, allocator */
    STEP_FILL,        /* block, size, count: how many bytes at each end. */
    STEP_TEAM,        /* count: threads. */
    STEP_TURN,        /* count: the thread that takes the next steps. */
    STEP_TEAM_END,
    STEP_THREAD, /* A POSIX thread takes the next steps, and exits. */
    STEP_THREAD_END,
    STEP_TASK,
    STEP_TASK_END,

    /* Expectations. Only the one under way is kept. */
    EXPECT_STEP_SERVED,
    EXPECT_STEP_REFUSED,
    EXPECT_STEP_ABORTS,
    EXPECT_STEP_CREATED, /* allocator */
    EXPECT_STEP_DEFAULT, /* allocator */
    EXPECT_STEP_ALIGNED, /* block, alignment */
    EXPECT_STEP_INTACT,  /* block, size and count as filled, limit */
    EXPECT_STEP_ZEROED,  /* block, size */
    EXPECT_STEP_BACKED,  /* block, size */
    EXPECT_STEP_CLEAN,   /* Under Valgrind. */
    EXPECT_STEP_APART,   /* block, size, other_block, limit: the other's size. */
    EXPECT_STEP_STEADY,  /* size: bytes lost per round. */
    STEP_KIND_COUNT
};

/* What was injected during one call. */
struct step_fault {
    char pattern[24]; /* Empty if nothing was. */
    unsigned first;   /* The first and the last use of its points that fail, from 1. */
    unsigned last;
};

/* It has no padding, so that steps can be compared as bytes. */
struct journal_step {
    enum step_kind kind;
    enum routine routine;
    enum constant space;
    unsigned served; /* Whether a request or a creation succeeded. */
    unsigned block;
    unsigned other_block;
    unsigned allocator;
    unsigned other_allocator;
    size_t size;
    size_t count;
    size_t alignment;
    size_t limit;
    struct omp_trait trait;
    struct step_fault fault;
};

/* Of a STEP_REQUEST. The step cannot hold the struct itself, which has padding. */
static inline struct omp_request journal_request(const struct journal_step *step)
{
    return (struct omp_request){ step->routine, step->alignment, step->count, step->size };
}

/* What `calling` says while the subject opens a region. */
#define START_OF_REGION "the start of a parallel region"

enum activity {
    ACTIVITY_OURS,
    ACTIVITY_CALLING,
    ACTIVITY_TOUCHING,
    ACTIVITY_IN_LIBFIU, /* It uses the C library's heap, which the subject may have damaged. */
    ACTIVITY_COUNT
};

enum journal_state {
    OUTCOME_UNDER_WAY,
    OUTCOME_DONE, /* With this process: next_trial may need another. */
    OUTCOME_FAILED,
    OUTCOME_BROKEN,
    OUTCOME_COUNT
};

struct case_assignment {
    size_t case_index;
    enum routine routine;
    unsigned first_trial;
    unsigned last_trial;
    unsigned keeps_every_step; /* Of the whole process, rather than of the current trial. */
    unsigned extra_rounds;     /* Of each trial, to see whether a loss grows. */
    unsigned watching;         /* From enum watch. */
    struct suite_options options;
};

struct journal {
    struct case_assignment assignment;
    uint64_t magic;

    unsigned trial;
    unsigned next_trial;
    unsigned calls;    /* Of the subject, by this process. */
    unsigned judged;   /* Trials of this process. */
    unsigned unjudged; /* Those that could not be judged; `reason` is for the first. */
    enum journal_state outcome;
    enum activity activity;
    enum failure failure;
    unsigned obtained_blocks;  /* Whether any trial did. */
    unsigned was_repeated;     /* Whether any trial had its extra rounds. */
    unsigned has_history;      /* Whether a round has ended in this process. */
    unsigned steps_imply_call; /* Whether taking them makes the call that `calling` names. */
    unsigned watch;            /* What was found, if the case did not ask for it. */
    unsigned watched;          /* What was found, whether it asked or not. */
    unsigned involved;         /* From enum involvement, in this trial. */
    unsigned variation;

    struct journal_step call;  /* The one under way, or the one that `expectation` is about. */
    struct journal_step check; /* The expectation under way, or STEP_OTHER. */

    unsigned line;
    char file[96];
    char calling[128];
    char given[192];
    char fault[128];
    char expectation[320];
    char why[256];
    char observed[320];
    char reason[256];
    char control[128];   /* While control steps are under way, what it means if they go wrong. */
    char undecided[128]; /* Why the case cannot pass, whatever its other trials show. */
    char notes[1024];
    enum rule_id rule;         /* The usual one for `watched`, or the one that a program names. */
    enum rule_id blocked_by;   /* The rule behind `reason`, if any. */
    enum rule_id control_rule; /* And that behind `control`. */

    unsigned step_count; /* Past STEPS_MAX, the later ones are missing. */
    struct journal_step steps[STEPS_MAX];
};

#endif

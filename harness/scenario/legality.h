/*
 * Keeps scenarios conforming, so that whatever goes wrong in one is the subject's doing.
 *
 * It follows a scenario step by step without running it, and so has to allow for both outcomes of
 * every request. The reader uses it to refuse, the generator and the shrinker to choose.
 */
#ifndef HARNESS_SCENARIO_LEGALITY_H
#define HARNESS_SCENARIO_LEGALITY_H

#include "harness/scenario/scenario.h"

/* Who may touch a block, from the most threads to the fewest. */
enum reach { REACH_ALL, REACH_GROUP, REACH_TEAM, REACH_THREAD };

/* What an allocator or one of its fallbacks imposes on the users of its blocks. */
struct constraints {
    enum reach reach;
    bool serialized;
    bool read_only;
    bool may_abort;
};

struct lifetime {
    bool live;
    unsigned repeats; /* How many enclose the step that made it. */
    unsigned task;    /* Where it was made, or last changed. */
    unsigned region;  /* The concurrent region in which only that task may use it; or 0. */
};

struct known_allocator {
    struct lifetime lifetime;
    struct constraints constraints;
    bool is_private;
    unsigned fb_data;
};

struct known_block {
    struct lifetime lifetime;
    struct constraints constraints;
    slot_set owners; /* Each allocator that it may have been asked from. */
};

struct frame {
    enum action action;
    unsigned line;
    uint64_t rounds; /* How often a step directly inside it runs. */
    unsigned faults; /* How many were armed when it opened. */
};

struct legality {
    struct frame frames[SCENARIO_NESTING_MAX];
    unsigned depth;
    unsigned repeats;
    unsigned team;         /* The size of the open region, or 0. */
    unsigned team_repeats; /* How many repeats enclose it. */
    unsigned region;       /* Its number if it is concurrent, or 0. */
    unsigned regions_opened;
    uint64_t calls;
    unsigned faults;
    bool running[SCENARIO_THREADS_MAX];
    unsigned defaults[TASK_COUNT];
    struct known_allocator allocators[ALLOCATOR_SLOTS];
    unsigned block_limit; /* No slot from here on has been used. */
    struct known_block blocks[BLOCK_SLOTS];
};

void legality_start(struct legality *state);

/* Why the step cannot come next, or NULL if it can. */
const char *legality_check(const struct legality *state, const struct scenario_step *step);

/* Takes a step that has passed the check. */
void legality_apply(struct legality *state, const struct scenario_step *step);

/*
 * Gives the next step that has to come before `closing`, an end or an exit. With NULL, the next
 * that tidies up at the end of the scenario. False when nothing more is owed.
 */
bool legality_owed(const struct legality *state, const struct scenario_step *closing,
                   struct scenario_step *owed);

static inline bool legality_is_live(const struct legality *state, unsigned block)
{
    return block < state->block_limit && state->blocks[block].lifetime.live;
}

unsigned legality_task(const struct legality *state, unsigned thread);

/* The allocator that a request asks; SLOT_NULL for that of the block which it resizes. */
unsigned legality_asked(const struct legality *state, const struct scenario_step *step);

/* The constraints that a request's block would be under. */
struct constraints legality_constraints(const struct legality *state,
                                        const struct scenario_step *request);

/* Adds the step, after whatever is owed before it. Leaves it out if it cannot come next. */
bool legality_append(struct legality *state, struct scenario *scenario,
                     const struct scenario_step *step);

/* Adds the steps that tidy up. */
void legality_finish(struct legality *state, struct scenario *scenario);

/* The conforming part of any list of steps. */
struct scenario scenario_repaired(const struct scenario *scenario);

/* The same, followed by the steps that tidy up: the form in which a scenario is run. */
struct scenario scenario_completed(const struct scenario *scenario);

#endif

/* The steps that release what a repeat, a region, a thread or a whole scenario must not leave. */
#include "harness/scenario/legality.h"

#include "harness/base/memory.h"

/* Whether a thing has to be gone before `closing`. A confined one is tied to its task. */
static bool is_due(const struct legality *state, const struct scenario_step *closing,
                   const struct lifetime *lifetime, enum reach reach)
{
    if (!lifetime->live || closing == NULL)
        return lifetime->live;
    if (closing->action == ACTION_EXIT)
        return reach != REACH_ALL && lifetime->task == closing->thread;
    if (state->frames[state->depth - 1].action == ACTION_REPEAT)
        return lifetime->repeats == state->repeats;
    return reach >= REACH_TEAM && lifetime->task >= TASK_FIRST_MEMBER;
}

/* Finds a thread that can take the step, preferring the first. */
static bool assign_thread(const struct legality *state, struct scenario_step *step)
{
    for (step->thread = 0; step->thread < SCENARIO_THREADS_MAX; step->thread++)
        if (legality_check(state, step) == NULL)
            return true;
    return false;
}

static bool owes_free(const struct legality *state, const struct scenario_step *closing,
                      struct scenario_step *owed)
{
    for (unsigned slot = 0; slot < state->block_limit; slot++) {
        const struct known_block *block = &state->blocks[slot];

        if (is_due(state, closing, &block->lifetime, block->constraints.reach)) {
            *owed = (struct scenario_step){ .action = ACTION_FREE, .block = slot };
            return assign_thread(state, owed);
        }
    }
    return false;
}

static bool allocator_is_due(const struct legality *state, const struct scenario_step *closing,
                             unsigned slot)
{
    const struct known_allocator *allocator = &state->allocators[slot];

    return slot >= SLOT_FIRST_CREATED && is_due(state, closing, &allocator->lifetime,
                                                allocator->is_private ? REACH_THREAD : REACH_ALL);
}

static bool owes_default(const struct legality *state, const struct scenario_step *closing,
                         struct scenario_step *owed)
{
    for (unsigned thread = 0; thread < (state->team ? state->team : SCENARIO_THREADS_MAX);
         thread++) {
        const unsigned slot = state->defaults[legality_task(state, thread)];

        if (closing ? allocator_is_due(state, closing, slot) : slot != SLOT_DEFAULT_MEM) {
            *owed = (struct scenario_step){ .action = ACTION_SET_DEFAULT,
                                            .thread = thread,
                                            .allocator = SLOT_DEFAULT_MEM };
            return true;
        }
    }
    return false;
}

static bool owes_destroy(const struct legality *state, const struct scenario_step *closing,
                         struct scenario_step *owed)
{
    for (unsigned slot = SLOT_FIRST_CREATED; slot < ALLOCATOR_SLOTS; slot++) {
        if (allocator_is_due(state, closing, slot)) {
            *owed = (struct scenario_step){ .action = ACTION_DESTROY, .allocator = slot };
            if (assign_thread(state, owed))
                return true;
        }
    }
    return false;
}

static bool owes_heal(const struct legality *state, const struct scenario_step *closing,
                      struct scenario_step *owed)
{
    const struct frame *frame = state->depth > 0 ? &state->frames[state->depth - 1] : NULL;
    const bool due = closing == NULL ? state->faults > 0
                                     : frame != NULL && frame->action == ACTION_REPEAT &&
                                           state->faults > frame->faults;

    if (due)
        *owed = (struct scenario_step){ .action = ACTION_HEAL };
    return due;
}

static bool owes_exit(const struct legality *state, struct scenario_step *owed)
{
    for (unsigned thread = 1; thread < SCENARIO_THREADS_MAX; thread++) {
        if (state->running[thread]) {
            *owed = (struct scenario_step){ .action = ACTION_EXIT, .thread = thread };
            return true;
        }
    }
    return false;
}

bool legality_owed(const struct legality *state, const struct scenario_step *closing,
                   struct scenario_step *owed)
{
    static const struct scenario_step end = { .action = ACTION_END };

    if (closing == NULL && state->depth > 0) {
        if (!legality_owed(state, &end, owed))
            *owed = end;
        return true;
    }
    return owes_free(state, closing, owed) || owes_default(state, closing, owed) ||
           owes_destroy(state, closing, owed) || owes_heal(state, closing, owed) ||
           (closing == NULL && owes_exit(state, owed));
}

static void add_owed(struct legality *state, struct scenario *scenario,
                     const struct scenario_step *closing)
{
    struct scenario_step owed;

    while (legality_owed(state, closing, &owed)) {
        legality_apply(state, &owed);
        scenario_add(scenario, &owed);
    }
}

bool legality_append(struct legality *state, struct scenario *scenario,
                     const struct scenario_step *step)
{
    if (step->action == ACTION_END
            ? state->depth > 0
            : step->action == ACTION_EXIT && state->depth == 0 && step->thread != 0)
        add_owed(state, scenario, step);
    if (legality_check(state, step) != NULL)
        return false;
    legality_apply(state, step);
    scenario_add(scenario, step);
    return true;
}

void legality_finish(struct legality *state, struct scenario *scenario)
{
    add_owed(state, scenario, NULL);
}

static struct scenario rebuilt(const struct scenario *scenario, bool tidy_up)
{
    AUTO_FREE struct legality *state = xcalloc(1, sizeof *state);
    struct scenario result = scenario_copy_setup(scenario);

    legality_start(state);
    for (size_t i = 0; i < scenario->count; i++)
        legality_append(state, &result, &scenario->steps[i]);
    while (state->depth > 0)
        legality_append(state, &result, &(struct scenario_step){ .action = ACTION_END });
    if (tidy_up)
        legality_finish(state, &result);
    return result;
}

struct scenario scenario_repaired(const struct scenario *scenario)
{
    return rebuilt(scenario, false);
}

struct scenario scenario_completed(const struct scenario *scenario)
{
    return rebuilt(scenario, true);
}

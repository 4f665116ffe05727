#include "harness/scenario/legality.h"

#include <string.h>

enum { FAULTS_MAX = 8 };

void legality_start(struct legality *state)
{
    memset(state, 0, offsetof(struct legality, blocks));
    state->blocks[BLOCK_NULL] = (struct known_block){ 0 };
    state->block_limit = BLOCK_NULL + 1;
    for (unsigned task = 0; task < TASK_COUNT; task++)
        state->defaults[task] = SLOT_DEFAULT_MEM;
    for (unsigned slot = SLOT_DEFAULT_MEM; slot < SLOT_FIRST_CREATED; slot++)
        state->allocators[slot].lifetime.live = true;
    state->allocators[SLOT_OF(ALLOCATOR_CONST)].constraints.read_only = true;
    state->allocators[SLOT_OF(ALLOCATOR_CGROUP)].constraints.reach = REACH_GROUP;
    state->allocators[SLOT_OF(ALLOCATOR_PTEAM)].constraints.reach = REACH_TEAM;
    state->allocators[SLOT_OF(ALLOCATOR_THREAD)].constraints.reach = REACH_THREAD;
}

unsigned legality_task(const struct legality *state, unsigned thread)
{
    return state->team > 0 ? TASK_FIRST_MEMBER + thread : thread;
}

static bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

static bool claimed_by_another(const struct legality *state, const struct lifetime *lifetime,
                               unsigned task)
{
    return state->region != 0 && lifetime->region == state->region && lifetime->task != task;
}

static const char *check_allocator(const struct legality *state, unsigned slot, unsigned task)
{
    const struct known_allocator *allocator = &state->allocators[slot];

    if (!allocator->lifetime.live)
        return "the allocator has been destroyed";
    if (allocator->is_private && allocator->lifetime.task != task)
        return "a private allocator can be used only where it was created";
    if (claimed_by_another(state, &allocator->lifetime, task))
        return "another thread of this concurrent region creates the allocator";
    if (state->region != 0 && allocator->constraints.serialized)
        return "a serialized allocator cannot be used in a concurrent region";
    return NULL;
}

static bool within_reach(const struct known_block *block, unsigned task)
{
    const unsigned maker = block->lifetime.task;
    const bool both_members = maker >= TASK_FIRST_MEMBER && task >= TASK_FIRST_MEMBER;
    const bool both_initial =
        (maker == 0 || maker >= TASK_FIRST_MEMBER) && (task == 0 || task >= TASK_FIRST_MEMBER);

    return maker == task || block->constraints.reach == REACH_ALL ||
           (block->constraints.reach == REACH_GROUP && both_initial) ||
           (block->constraints.reach == REACH_TEAM && both_members);
}

static const char *check_release(const struct legality *state, unsigned slot, unsigned task)
{
    const struct known_block *block = &state->blocks[slot];

    if (!legality_is_live(state, slot))
        return "the block has been freed";
    if (block->lifetime.repeats != state->repeats)
        return "a block from outside a repeat cannot be freed or resized inside it";
    if (!within_reach(block, task))
        return "the block's access or sync_hint trait keeps it from this thread";
    if (claimed_by_another(state, &block->lifetime, task))
        return "another thread of this concurrent region uses the block";
    if (state->region != 0 && block->constraints.serialized)
        return "a block of a serialized allocator cannot be released in a concurrent region";
    return NULL;
}

unsigned legality_asked(const struct legality *state, const struct scenario_step *step)
{
    if (step->allocator != SLOT_NULL || step->source != BLOCK_NULL)
        return step->allocator;
    return state->defaults[legality_task(state, step->thread)];
}

static const char *check_request(const struct legality *state, const struct scenario_step *step,
                                 unsigned task)
{
    const unsigned asked = legality_asked(state, step);
    const char *problem = NULL;

    if (routine_is_aligned(step->args.routine) && !is_power_of_two(step->args.alignment))
        return "the alignment has to be a power of two";
    if (routine_is_aligned(step->args.routine) && step->args.size % step->args.alignment != 0)
        return "the size has to be a multiple of the alignment";
    if (step->source != BLOCK_NULL)
        problem = check_release(state, step->source, task);
    if (problem == NULL && asked != SLOT_NULL)
        problem = check_allocator(state, asked, task);
    if (problem == NULL && step->block != step->source && legality_is_live(state, step->block))
        return "the name still stands for a block that has not been freed";
    if (problem == NULL && step->block < state->block_limit &&
        claimed_by_another(state, &state->blocks[step->block].lifetime, task))
        return "another thread of this concurrent region uses the name";
    return problem;
}

static const char *check_create(const struct legality *state, const struct scenario_step *step,
                                unsigned task)
{
    const struct recipe *recipe = &step->recipe;
    const struct lifetime *lifetime = &state->allocators[step->allocator].lifetime;
    const unsigned fb_data = (unsigned)traits_value(&recipe->traits, KEY_FB_DATA, SLOT_NULL);

    if (lifetime->live)
        return "the name still stands for an allocator that has not been destroyed";
    if (claimed_by_another(state, lifetime, task))
        return "another thread of this concurrent region uses the name";
    if (!is_power_of_two(traits_value(&recipe->traits, KEY_ALIGNMENT, 1)))
        return "the alignment has to be a power of two";
    if (traits_value(&recipe->traits, KEY_POOL_SIZE, 1) == 0 ||
        traits_value(&recipe->traits, KEY_PART_SIZE, 1) == 0)
        return "pool_size and part_size have to be positive";
    if (state->region != 0 && traits_value(&recipe->traits, KEY_SYNC_HINT, 0) == VALUE_SERIALIZED)
        return "a serialized allocator cannot be used in a concurrent region";
    if (fb_data != SLOT_NULL)
        return check_allocator(state, fb_data, task);
    if (traits_value(&recipe->traits, KEY_FALLBACK, VALUE_NULL_FB) == VALUE_ALLOCATOR_FB)
        return "allocator_fb needs an allocator as fb_data";
    return NULL;
}

static bool is_active(const struct legality *state, unsigned task)
{
    if (task >= TASK_FIRST_MEMBER)
        return task - TASK_FIRST_MEMBER < state->team;
    return task == 0 || state->running[task];
}

static const char *check_destroy(const struct legality *state, unsigned slot, unsigned task)
{
    const struct lifetime *lifetime = &state->allocators[slot].lifetime;

    if (slot < SLOT_FIRST_CREATED)
        return slot == SLOT_NULL ? NULL : "a predefined allocator cannot be destroyed";
    if (lifetime->live && lifetime->repeats != state->repeats)
        return "an allocator from outside a repeat cannot be destroyed inside it";
    if (state->region != 0 && lifetime->region != state->region)
        return "an allocator from outside a concurrent region cannot be destroyed inside it";
    for (unsigned block = 0; block < state->block_limit; block++)
        if (legality_is_live(state, block) && (state->blocks[block].owners & SLOT_BIT(slot)))
            return "the allocator may still have a block that has not been freed";
    for (unsigned other = SLOT_FIRST_CREATED; other < ALLOCATOR_SLOTS; other++)
        if (state->allocators[other].lifetime.live && state->allocators[other].fb_data == slot)
            return "the allocator is still the fb_data of another";
    for (unsigned user = 0; user < TASK_COUNT; user++)
        if (is_active(state, user) && state->defaults[user] == slot)
            return "the allocator is still a default allocator";
    return check_allocator(state, slot, task);
}

static const char *check_set_default(const struct legality *state, unsigned slot, unsigned task)
{
    if (slot == SLOT_NULL)
        return "the null allocator cannot be made the default";
    if (state->repeats != (state->team > 0 ? state->team_repeats : 0))
        return "the default allocator cannot be changed from round to round of a repeat";
    return slot < SLOT_FIRST_CREATED ? NULL : check_allocator(state, slot, task);
}

static uint64_t rounds_now(const struct legality *state)
{
    return state->depth > 0 ? state->frames[state->depth - 1].rounds : 1;
}

static const char *check_opening(const struct legality *state, const struct scenario_step *step)
{
    if (state->depth == SCENARIO_NESTING_MAX)
        return "repeats and regions nest at most 4 deep";
    if (step->count == 0)
        return "the count has to be positive";
    if (step->action == ACTION_REPEAT)
        return step->count > SCENARIO_CALLS_MAX / rounds_now(state) ? "too many rounds" : NULL;
    if (state->team > 0)
        return "regions cannot be nested";
    return step->count > SCENARIO_THREADS_MAX ? "a region has at most 8 threads" : NULL;
}

static const char *check_closing(const struct legality *state, const struct scenario_step *step)
{
    struct scenario_step owed;

    if (step->action == ACTION_END && state->depth == 0)
        return "there is no repeat or region to end";
    if (step->action == ACTION_EXIT && (state->depth > 0 || step->thread == 0))
        return "only a POSIX thread can exit, outside repeats and regions";
    if (step->action == ACTION_EXIT && !state->running[step->thread])
        return "the thread is not running";
    if (!legality_owed(state, step, &owed))
        return NULL;
    if (step->action == ACTION_END && state->frames[state->depth - 1].action == ACTION_REPEAT)
        return "a repeat has to free, destroy and heal all that it makes";
    return "a block or allocator that only these threads may use has not been released";
}

const char *legality_check(const struct legality *state, const struct scenario_step *step)
{
    if (step->thread >= (state->team > 0 ? state->team : SCENARIO_THREADS_MAX))
        return state->team > 0 ? "the region has no such thread" : "threads go from 0 to 7";
    if (state->calls + rounds_now(state) > SCENARIO_CALLS_MAX && step->line != 0)
        return "a scenario takes at most 100,000,000 steps, rounds included";

    const unsigned task = legality_task(state, step->thread);
    switch (step->action) {
    case ACTION_FREE:
        if (step->block != BLOCK_NULL)
            return check_release(state, step->block, task);
        return step->allocator == SLOT_NULL ? NULL : check_allocator(state, step->allocator, task);
    case ACTION_CREATE:
        return check_create(state, step, task);
    case ACTION_DESTROY:
        return check_destroy(state, step->allocator, task);
    case ACTION_SET_DEFAULT:
        return check_set_default(state, step->allocator, task);
    case ACTION_GET_DEFAULT:
        return NULL;
    case ACTION_DRAIN:
        return state->depth > 0 ? "drain cannot stand inside a repeat or a region" : NULL;
    case ACTION_FAIL:
    case ACTION_HEAL:
        if (state->region != 0)
            return "faults cannot be changed inside a concurrent region";
        return step->action == ACTION_FAIL && state->faults == FAULTS_MAX
                   ? "at most 8 faults can be armed at once"
                   : NULL;
    case ACTION_REPEAT:
    case ACTION_PARALLEL:
    case ACTION_CONCURRENT:
        return check_opening(state, step);
    case ACTION_END:
    case ACTION_EXIT:
        return check_closing(state, step);
    default:
        return check_request(state, step, task);
    }
}

static struct constraints both_constraints(struct constraints one, struct constraints other)
{
    return (struct constraints){ one.reach > other.reach ? one.reach : other.reach,
                                 one.serialized || other.serialized,
                                 one.read_only || other.read_only,
                                 one.may_abort || other.may_abort };
}

struct constraints legality_constraints(const struct legality *state,
                                        const struct scenario_step *request)
{
    /* A resize that fails leaves the old block, with its old constraints. */
    return both_constraints(state->allocators[legality_asked(state, request)].constraints,
                            state->blocks[request->source].constraints);
}

static void apply_request(struct legality *state, const struct scenario_step *step,
                          struct lifetime lifetime)
{
    const struct known_block block = {
        .lifetime = lifetime,
        .constraints = legality_constraints(state, step),
        .owners = state->blocks[step->source].owners | SLOT_BIT(legality_asked(state, step)),
    };

    while (state->block_limit <= step->block)
        state->blocks[state->block_limit++] = (struct known_block){ 0 };
    lifetime.live = false;
    if (step->source != BLOCK_NULL)
        state->blocks[step->source].lifetime = lifetime;
    state->blocks[step->block] = block;
}

static void apply_create(struct legality *state, const struct scenario_step *step,
                         struct lifetime lifetime)
{
    const struct recipe *recipe = &step->recipe;
    const size_t sync_hint = traits_value(&recipe->traits, KEY_SYNC_HINT, VALUE_CONTENDED);
    const size_t access = traits_value(&recipe->traits, KEY_ACCESS, VALUE_ALL);
    const size_t fallback = traits_value(&recipe->traits, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB);
    const unsigned fb_data = (unsigned)traits_value(&recipe->traits, KEY_FB_DATA, SLOT_NULL);
    const bool is_private = sync_hint == VALUE_PRIVATE || state->allocators[fb_data].is_private;
    struct constraints constraints = {
        .reach = access == VALUE_THREAD || is_private ? REACH_THREAD
                 : access == VALUE_PTEAM              ? REACH_TEAM
                 : access == VALUE_CGROUP             ? REACH_GROUP
                                                      : REACH_ALL,
        .serialized = sync_hint == VALUE_SERIALIZED,
        .read_only = recipe->space == SPACE_CONST,
        .may_abort = fallback == VALUE_ABORT_FB,
    };

    if (fallback == VALUE_ALLOCATOR_FB)
        constraints = both_constraints(constraints, state->allocators[fb_data].constraints);
    state->allocators[step->allocator] =
        (struct known_allocator){ lifetime, constraints, is_private, fb_data };
}

static void apply_opening(struct legality *state, const struct scenario_step *step)
{
    const uint64_t rounds = rounds_now(state) * (step->action == ACTION_REPEAT ? step->count : 1);

    state->frames[state->depth++] =
        (struct frame){ step->action, step->line, rounds, state->faults };
    if (step->action == ACTION_REPEAT) {
        state->repeats++;
        return;
    }
    state->team = (unsigned)step->count;
    state->team_repeats = state->repeats;
    state->region = step->action == ACTION_CONCURRENT ? ++state->regions_opened : 0;
    for (unsigned task = TASK_FIRST_MEMBER; task < TASK_COUNT; task++)
        state->defaults[task] = state->defaults[0];
}

void legality_apply(struct legality *state, const struct scenario_step *step)
{
    const unsigned task = legality_task(state, step->thread);
    const struct lifetime held = { true, state->repeats, task, state->region };
    const struct lifetime released = { false, state->repeats, task, state->region };

    state->calls += rounds_now(state);
    if (task < TASK_FIRST_MEMBER)
        state->running[task] = step->action != ACTION_EXIT;

    if (step->action == ACTION_REQUEST)
        apply_request(state, step, held);
    else if (action_opens(step->action))
        apply_opening(state, step);
    else if (step->action == ACTION_FREE && step->block != BLOCK_NULL)
        state->blocks[step->block].lifetime = released;
    else if (step->action == ACTION_CREATE)
        apply_create(state, step, held);
    else if (step->action == ACTION_DESTROY && step->allocator != SLOT_NULL)
        state->allocators[step->allocator].lifetime = released;
    else if (step->action == ACTION_SET_DEFAULT)
        state->defaults[task] = step->allocator;
    else if (step->action == ACTION_EXIT)
        state->defaults[task] = SLOT_DEFAULT_MEM;
    else if (step->action == ACTION_FAIL || step->action == ACTION_HEAL)
        state->faults = step->action == ACTION_FAIL ? state->faults + 1 : 0;
    else if (step->action == ACTION_END && state->frames[--state->depth].action == ACTION_REPEAT)
        state->repeats--;
    else if (step->action == ACTION_END)
        state->team = state->region = 0;
}

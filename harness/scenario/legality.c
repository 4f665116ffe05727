#include "harness/scenario/legality.h"

#include <string.h>

enum { FAULTS_MAX = 8 };

void legality_start(struct legality *state)
{
    memset(state, 0, offsetof(struct legality, blocks));
    state->blocks[BLOCK_NULL] = (struct known_block){ 0 };
    state->block_limit = BLOCK_NULL + 1;
    for (unsigned place = 0; place < PLACE_COUNT; place++)
        state->defaults[place] = SLOT_DEFAULT_MEM;
    for (unsigned slot = SLOT_DEFAULT_MEM; slot < SLOT_FIRST_CREATED; slot++)
        state->allocators[slot].tenure.live = true;
    state->allocators[SLOT_OF(ALLOCATOR_CONST)].terms.read_only = true;
    state->allocators[SLOT_OF(ALLOCATOR_CGROUP)].terms.reach = REACH_GROUP;
    state->allocators[SLOT_OF(ALLOCATOR_PTEAM)].terms.reach = REACH_TEAM;
    state->allocators[SLOT_OF(ALLOCATOR_THREAD)].terms.reach = REACH_THREAD;
}

unsigned legality_place(const struct legality *state, unsigned thread)
{
    return state->team > 0 ? PLACE_FIRST_MEMBER + thread : thread;
}

static bool is_live(const struct legality *state, unsigned block)
{
    return block < state->block_limit && state->blocks[block].tenure.live;
}

static bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

static bool claimed_by_another(const struct legality *state, const struct tenure *tenure,
                               unsigned place)
{
    return state->region != 0 && tenure->region == state->region && tenure->place != place;
}

static const char *check_allocator(const struct legality *state, unsigned slot, unsigned place)
{
    const struct known_allocator *allocator = &state->allocators[slot];

    if (!allocator->tenure.live)
        return "the allocator has been destroyed";
    if (allocator->is_private && allocator->tenure.place != place)
        return "a private allocator can be used only where it was created";
    if (claimed_by_another(state, &allocator->tenure, place))
        return "another thread of this concurrent region creates the allocator";
    if (state->region != 0 && allocator->terms.serialized)
        return "a serialized allocator cannot be used in a concurrent region";
    return NULL;
}

static bool within_reach(const struct known_block *block, unsigned place)
{
    const unsigned maker = block->tenure.place;
    const bool both_members = maker >= PLACE_FIRST_MEMBER && place >= PLACE_FIRST_MEMBER;
    const bool both_initial =
        (maker == 0 || maker >= PLACE_FIRST_MEMBER) && (place == 0 || place >= PLACE_FIRST_MEMBER);

    return maker == place || block->terms.reach == REACH_ALL ||
           (block->terms.reach == REACH_GROUP && both_initial) ||
           (block->terms.reach == REACH_TEAM && both_members);
}

static const char *check_release(const struct legality *state, unsigned slot, unsigned place)
{
    const struct known_block *block = &state->blocks[slot];

    if (!is_live(state, slot))
        return "the block has been freed";
    if (block->tenure.repeats != state->repeats)
        return "a block from outside a repeat cannot be freed or resized inside it";
    if (!within_reach(block, place))
        return "the block's access or sync_hint trait keeps it from this thread";
    if (claimed_by_another(state, &block->tenure, place))
        return "another thread of this concurrent region uses the block";
    if (state->region != 0 && block->terms.serialized)
        return "a block of a serialized allocator cannot be released in a concurrent region";
    return NULL;
}

unsigned legality_asked(const struct legality *state, const struct scenario_step *step)
{
    if (step->allocator != SLOT_NULL || step->source != BLOCK_NULL)
        return step->allocator;
    return state->defaults[legality_place(state, step->thread)];
}

static const char *check_request(const struct legality *state, const struct scenario_step *step,
                                 unsigned place)
{
    const unsigned asked = legality_asked(state, step);
    const char *problem = NULL;

    if (action_is_aligned(step->action) && !is_power_of_two(step->alignment))
        return "the alignment has to be a power of two";
    if (action_is_aligned(step->action) && step->size % step->alignment != 0)
        return "the size has to be a multiple of the alignment";
    if (step->source != BLOCK_NULL)
        problem = check_release(state, step->source, place);
    if (problem == NULL && asked != SLOT_NULL)
        problem = check_allocator(state, asked, place);
    if (problem == NULL && step->block != step->source && is_live(state, step->block))
        return "the name still stands for a block that has not been freed";
    if (problem == NULL && step->block < state->block_limit &&
        claimed_by_another(state, &state->blocks[step->block].tenure, place))
        return "another thread of this concurrent region uses the name";
    return problem;
}

static const char *check_create(const struct legality *state, const struct scenario_step *step,
                                unsigned place)
{
    const struct recipe *recipe = &step->recipe;
    const struct tenure *tenure = &state->allocators[step->allocator].tenure;
    const unsigned fb_data = (unsigned)recipe_value(recipe, KEY_FB_DATA, SLOT_NULL);

    if (tenure->live)
        return "the name still stands for an allocator that has not been destroyed";
    if (claimed_by_another(state, tenure, place))
        return "another thread of this concurrent region uses the name";
    if (!is_power_of_two(recipe_value(recipe, KEY_ALIGNMENT, 1)))
        return "the alignment has to be a power of two";
    if (recipe_value(recipe, KEY_POOL_SIZE, 1) == 0 || recipe_value(recipe, KEY_PART_SIZE, 1) == 0)
        return "pool_size and part_size have to be positive";
    if (state->region != 0 && recipe_value(recipe, KEY_SYNC_HINT, 0) == VALUE_SERIALIZED)
        return "a serialized allocator cannot be used in a concurrent region";
    if (fb_data != SLOT_NULL)
        return check_allocator(state, fb_data, place);
    if (recipe_value(recipe, KEY_FALLBACK, VALUE_NULL_FB) == VALUE_ALLOCATOR_FB)
        return "allocator_fb needs an allocator as fb_data";
    return NULL;
}

static bool is_active(const struct legality *state, unsigned place)
{
    if (place >= PLACE_FIRST_MEMBER)
        return place - PLACE_FIRST_MEMBER < state->team;
    return place == 0 || state->running[place];
}

static const char *check_destroy(const struct legality *state, unsigned slot, unsigned place)
{
    const struct tenure *tenure = &state->allocators[slot].tenure;

    if (slot < SLOT_FIRST_CREATED)
        return slot == SLOT_NULL ? NULL : "a predefined allocator cannot be destroyed";
    if (tenure->live && tenure->repeats != state->repeats)
        return "an allocator from outside a repeat cannot be destroyed inside it";
    if (state->region != 0 && tenure->region != state->region)
        return "an allocator from outside a concurrent region cannot be destroyed inside it";
    for (unsigned block = 0; block < state->block_limit; block++)
        if (is_live(state, block) && (state->blocks[block].owners & SLOT_BIT(slot)))
            return "the allocator may still have a block that has not been freed";
    for (unsigned other = SLOT_FIRST_CREATED; other < ALLOCATOR_SLOTS; other++)
        if (state->allocators[other].tenure.live && state->allocators[other].fb_data == slot)
            return "the allocator is still the fb_data of another";
    for (unsigned user = 0; user < PLACE_COUNT; user++)
        if (is_active(state, user) && state->defaults[user] == slot)
            return "the allocator is still a default allocator";
    return check_allocator(state, slot, place);
}

static const char *check_set_default(const struct legality *state, unsigned slot, unsigned place)
{
    if (slot == SLOT_NULL)
        return "the null allocator cannot be made the default";
    if (state->repeats != (state->team > 0 ? state->team_repeats : 0))
        return "the default allocator cannot be changed from round to round of a repeat";
    return slot < SLOT_FIRST_CREATED ? NULL : check_allocator(state, slot, place);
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

    const unsigned place = legality_place(state, step->thread);
    switch (step->action) {
    case ACTION_FREE:
        if (step->block != BLOCK_NULL)
            return check_release(state, step->block, place);
        return step->allocator == SLOT_NULL ? NULL : check_allocator(state, step->allocator, place);
    case ACTION_CREATE:
        return check_create(state, step, place);
    case ACTION_DESTROY:
        return check_destroy(state, step->allocator, place);
    case ACTION_SET_DEFAULT:
        return check_set_default(state, step->allocator, place);
    case ACTION_GET_DEFAULT:
        return NULL;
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
        return check_request(state, step, place);
    }
}

static struct terms both_terms(struct terms one, struct terms other)
{
    return (struct terms){ one.reach > other.reach ? one.reach : other.reach,
                           one.serialized || other.serialized, one.read_only || other.read_only,
                           one.may_abort || other.may_abort };
}

struct terms legality_terms(const struct legality *state, const struct scenario_step *request)
{
    /* A resize that fails leaves the old block, on the old terms. */
    return both_terms(state->allocators[legality_asked(state, request)].terms,
                      state->blocks[request->source].terms);
}

static void apply_request(struct legality *state, const struct scenario_step *step,
                          struct tenure tenure)
{
    const struct known_block block = {
        .tenure = tenure,
        .terms = legality_terms(state, step),
        .owners = state->blocks[step->source].owners | SLOT_BIT(legality_asked(state, step)),
    };

    while (state->block_limit <= step->block)
        state->blocks[state->block_limit++] = (struct known_block){ 0 };
    tenure.live = false;
    if (step->source != BLOCK_NULL)
        state->blocks[step->source].tenure = tenure;
    state->blocks[step->block] = block;
}

static void apply_create(struct legality *state, const struct scenario_step *step,
                         struct tenure tenure)
{
    const struct recipe *recipe = &step->recipe;
    const size_t sync_hint = recipe_value(recipe, KEY_SYNC_HINT, VALUE_CONTENDED);
    const size_t access = recipe_value(recipe, KEY_ACCESS, VALUE_ALL);
    const size_t fallback = recipe_value(recipe, KEY_FALLBACK, VALUE_DEFAULT_MEM_FB);
    const unsigned fb_data = (unsigned)recipe_value(recipe, KEY_FB_DATA, SLOT_NULL);
    const bool is_private = sync_hint == VALUE_PRIVATE || state->allocators[fb_data].is_private;
    struct terms terms = {
        .reach = access == VALUE_THREAD || is_private ? REACH_THREAD
                 : access == VALUE_PTEAM              ? REACH_TEAM
                 : access == VALUE_CGROUP             ? REACH_GROUP
                                                      : REACH_ALL,
        .serialized = sync_hint == VALUE_SERIALIZED,
        .read_only = recipe->space == SPACE_CONST,
        .may_abort = fallback == VALUE_ABORT_FB,
    };

    if (fallback == VALUE_ALLOCATOR_FB)
        terms = both_terms(terms, state->allocators[fb_data].terms);
    state->allocators[step->allocator] =
        (struct known_allocator){ tenure, terms, is_private, fb_data };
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
    for (unsigned place = PLACE_FIRST_MEMBER; place < PLACE_COUNT; place++)
        state->defaults[place] = state->defaults[0];
}

void legality_apply(struct legality *state, const struct scenario_step *step)
{
    const unsigned place = legality_place(state, step->thread);
    const struct tenure held = { true, state->repeats, place, state->region };
    const struct tenure released = { false, state->repeats, place, state->region };

    state->calls += rounds_now(state);
    if (place < PLACE_FIRST_MEMBER)
        state->running[place] = step->action != ACTION_EXIT;

    if (action_is_request(step->action))
        apply_request(state, step, held);
    else if (action_opens(step->action))
        apply_opening(state, step);
    else if (step->action == ACTION_FREE && step->block != BLOCK_NULL)
        state->blocks[step->block].tenure = released;
    else if (step->action == ACTION_CREATE)
        apply_create(state, step, held);
    else if (step->action == ACTION_DESTROY && step->allocator != SLOT_NULL)
        state->allocators[step->allocator].tenure = released;
    else if (step->action == ACTION_SET_DEFAULT)
        state->defaults[place] = step->allocator;
    else if (step->action == ACTION_EXIT)
        state->defaults[place] = SLOT_DEFAULT_MEM;
    else if (step->action == ACTION_FAIL || step->action == ACTION_HEAL)
        state->faults = step->action == ACTION_FAIL ? state->faults + 1 : 0;
    else if (step->action == ACTION_END && state->frames[--state->depth].action == ACTION_REPEAT)
        state->repeats--;
    else if (step->action == ACTION_END)
        state->team = state->region = 0;
}

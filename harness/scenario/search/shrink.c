#include "harness/scenario/search/shrink.h"

#include "harness/base/clock.h"
#include "harness/base/number.h"
#include "harness/scenario/legality.h"

#include <math.h>
#include <string.h>

/* A wrong address meets a large alignment by chance far less often than a small one. */
#define TELLING_ALIGNMENT (4 * KIB)

enum { FAULT_PLACES_TRIED = 48, ALLOCATORS_TRIED = 6 };

struct shrinker {
    struct scenario *best;
    shrink_test *test;
    void *context;
    double deadline;
    unsigned gains;
};

/* Takes the draft over. A repair may add steps, so it has to come out no longer than `longest`. */
static bool attempt(struct shrinker *shrinker, struct scenario draft, size_t longest)
{
    struct scenario candidate = scenario_repaired(&draft);
    const bool better = candidate.count <= longest && clock_seconds() < shrinker->deadline &&
                        shrinker->test(&candidate, shrinker->context);

    scenario_free(&draft);
    if (!better) {
        scenario_free(&candidate);
        return false;
    }
    scenario_free(shrinker->best);
    *shrinker->best = candidate;
    shrinker->gains++;
    return true;
}

/* An end goes exactly when its opening does. */
static bool try_without(struct shrinker *shrinker, size_t first, size_t end)
{
    const struct scenario *best = shrinker->best;
    struct scenario draft = scenario_copy_setup(best);
    bool dropped[SCENARIO_NESTING_MAX] = { false };
    unsigned depth = 0;

    for (size_t i = 0; i < best->count; i++) {
        bool drop = i >= first && i < end;

        if (action_opens(best->steps[i].action))
            dropped[depth++] = drop;
        else if (best->steps[i].action == ACTION_END)
            drop = dropped[--depth];
        if (!drop)
            scenario_add(&draft, &best->steps[i]);
    }
    return attempt(shrinker, draft, best->count - 1);
}

/* From the back, since later steps depend on earlier ones. */
static void remove_steps(struct shrinker *shrinker)
{
    for (size_t span = (shrinker->best->count + 1) / 2; span > 0; span /= 2) {
        for (size_t end = shrinker->best->count; end > 0;) {
            const size_t first = end > span ? end - span : 0;

            try_without(shrinker, first, end);
            end = first < shrinker->best->count ? first : shrinker->best->count;
            if (clock_seconds() >= shrinker->deadline)
                return;
        }
    }
}

static bool try_step(struct shrinker *shrinker, size_t index, const struct scenario_step *step)
{
    struct scenario draft = scenario_copy(shrinker->best);

    draft.steps[index] = *step;
    return attempt(shrinker, draft, draft.count);
}

/* Only ever to a smaller number, or to a rounder one of the same magnitude. */
static bool try_rounder(struct shrinker *shrinker, size_t index, struct scenario_step *step,
                        size_t *number, size_t unit)
{
    const size_t was = *number;
    const size_t power = was > 0 ? (size_t)1 << (63 - __builtin_clzll(was)) : 0;
    const size_t choices[] = { unit, 64,        KIB,       4 * KIB, 64 * KIB,
                               MIB,  power / 4, power / 2, power,   power + power / 2 };
    size_t tried = 0;

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (choices[i] <= tried || choices[i] >= was || choices[i] % unit != 0)
            continue;
        *number = tried = choices[i];
        if (try_step(shrinker, index, step))
            return true;
    }
    *number = was;
    return false;
}

static bool try_without_trait(struct shrinker *shrinker, size_t index, struct scenario_step step,
                              unsigned which)
{
    const struct recipe was = step.recipe;
    const bool chained = traits_value(&was.traits, KEY_FALLBACK, 0) == VALUE_ALLOCATOR_FB;

    step.recipe.traits = TRAITS(NO_TRAIT);
    for (unsigned i = 0; i < traits_count(&was.traits); i++) {
        struct omp_trait trait = was.traits.at[i];

        if (chained && was.traits.at[which].key == KEY_FB_DATA && trait.key == KEY_FALLBACK)
            trait.value = VALUE_NULL_FB;
        if (i != which)
            traits_add(&step.recipe.traits, trait);
    }
    return try_step(shrinker, index, &step);
}

static bool try_plainer_trait(struct shrinker *shrinker, size_t index, struct scenario_step step,
                              unsigned which)
{
    struct omp_trait *trait = &step.recipe.traits.at[which];

    if (trait->key == KEY_POOL_SIZE && trait->form != TRAIT_NAMED)
        return try_rounder(shrinker, index, &step, &trait->value, 1);
    if (trait->key == KEY_ALIGNMENT && trait->form != TRAIT_NAMED &&
        trait->value != TELLING_ALIGNMENT)
        trait->value = TELLING_ALIGNMENT;
    else if (trait->key == KEY_FB_DATA && trait->value != SLOT_DEFAULT_MEM)
        trait->value = SLOT_DEFAULT_MEM;
    else if (trait->key == KEY_FALLBACK && trait->value > VALUE_NULL_FB)
        trait->value = VALUE_NULL_FB;
    else
        return false;
    return try_step(shrinker, index, &step);
}

static bool simplify_create(struct shrinker *shrinker, size_t index, struct scenario_step step)
{
    for (unsigned i = 0; i < traits_count(&step.recipe.traits); i++)
        if (try_without_trait(shrinker, index, step, i))
            return true;
    for (unsigned i = 0; i < traits_count(&step.recipe.traits); i++)
        if (try_plainer_trait(shrinker, index, step, i))
            return true;

    const bool is_default = step.recipe.space == SPACE_DEFAULT;
    step.recipe.space = SPACE_DEFAULT;
    return !is_default && try_step(shrinker, index, &step);
}

/* Towards omp_default_mem_alloc, towards those created earlier, and away from the null handle. */
static bool try_other_allocator(struct shrinker *shrinker, size_t index, struct scenario_step step)
{
    const unsigned was = step.allocator;
    unsigned tried = 0;

    if (was == SLOT_DEFAULT_MEM)
        return false;
    step.allocator = SLOT_DEFAULT_MEM;
    if (try_step(shrinker, index, &step))
        return true;
    for (size_t i = 0; i < index && tried < ALLOCATORS_TRIED; i++) {
        const struct scenario_step *earlier = &shrinker->best->steps[i];

        if (earlier->action != ACTION_CREATE &&
            (earlier->action != ACTION_SET_DEFAULT || was != SLOT_NULL))
            continue;
        if (earlier->allocator == was || (was != SLOT_NULL && was < SLOT_FIRST_CREATED))
            return false;
        step.allocator = earlier->allocator;
        tried++;
        if (try_step(shrinker, index, &step))
            return true;
    }
    return false;
}

static bool try_plainer_routine(struct shrinker *shrinker, size_t index,
                                const struct scenario_step *step)
{
    struct scenario_step plain = *step;

    if (step->args.routine == ROUTINE_ALLOC)
        return false;
    plain.args = alloc_request(omp_request_bytes(&step->args));
    plain.source = BLOCK_NULL;
    plain.anonymous = false;

    /* The block that it resized may stay live, under its name. */
    plain.block = step->source == BLOCK_NULL ? step->block : BLOCK_SLOTS - 1 - index % 512;
    if (try_step(shrinker, index, &plain))
        return true;

    plain = *step;
    plain.args.routine = ROUTINE_CALLOC;
    plain.args.alignment = 0;
    return step->args.routine == ROUTINE_ALIGNED_CALLOC && try_step(shrinker, index, &plain);
}

static bool simplify_request(struct shrinker *shrinker, size_t index, struct scenario_step step)
{
    return try_plainer_routine(shrinker, index, &step) ||
           try_other_allocator(shrinker, index, step) ||
           (routine_zeroes(step.args.routine) &&
            try_rounder(shrinker, index, &step, &step.args.count, 1)) ||
           try_rounder(shrinker, index, &step, &step.args.size,
                       routine_is_aligned(step.args.routine) ? step.args.alignment : 64);
}

static bool try_plainer_manner(struct shrinker *shrinker, size_t index,
                               const struct scenario_step *step)
{
    struct scenario_step changes[] = { *step, *step, *step };

    changes[0].thread = 0;
    changes[1].explicit_task = false;
    changes[2].anonymous = false;
    return (step->thread != 0 && try_step(shrinker, index, &changes[0])) ||
           (step->explicit_task && try_step(shrinker, index, &changes[1])) ||
           (step->anonymous && try_step(shrinker, index, &changes[2]));
}

static bool simplify_opening(struct shrinker *shrinker, size_t index, struct scenario_step step)
{
    const size_t was = step.count;

    if (step.action == ACTION_REPEAT)
        return try_rounder(shrinker, index, &step, &step.count, 2);
    step.count = was - 1;
    if (was > 1 && try_step(shrinker, index, &step))
        return true;
    step.count = was;
    if (step.action == ACTION_PARALLEL)
        return false;
    step.action = ACTION_PARALLEL;
    return try_step(shrinker, index, &step);
}

static bool simplify_step(struct shrinker *shrinker, size_t index)
{
    const struct scenario_step step = shrinker->best->steps[index];

    if (action_opens(step.action))
        return simplify_opening(shrinker, index, step);
    if (action_is_call(step.action) && try_plainer_manner(shrinker, index, &step))
        return true;
    if (step.action == ACTION_CREATE)
        return simplify_create(shrinker, index, step);
    return step.action == ACTION_REQUEST && simplify_request(shrinker, index, step);
}

static bool try_fault_before(struct shrinker *shrinker, size_t from, size_t to,
                             enum fault_when when)
{
    struct scenario draft = scenario_copy(shrinker->best);
    struct scenario_step step = draft.steps[from];

    step.fault.when = when;
    step.fault.call = 1;
    memmove(&draft.steps[from], &draft.steps[from + 1], (to - from - 1) * sizeof step);
    draft.steps[to - 1] = step;
    return attempt(shrinker, draft, draft.count);
}

/* A fault that counts calls hits elsewhere once steps are gone, so it moves to the one it hit. */
static void anchor_fault(struct shrinker *shrinker, size_t index)
{
    const struct scenario_step *steps = shrinker->best->steps;
    const struct fault fault = steps[index].fault;
    const bool is_anchored = fault.when != FAULT_BY_CHANCE && fault.call == 1;
    size_t last = index;
    unsigned tried = 0;

    if (is_anchored && fault.when == FAULT_AT_CALL)
        return;
    while (last + 1 < shrinker->best->count && steps[last + 1].action != ACTION_HEAL)
        last++;
    for (size_t to = last; to > index && tried < FAULT_PLACES_TRIED; to--) {
        if (steps[to].action != ACTION_REQUEST && steps[to].action != ACTION_CREATE)
            continue;
        tried++;
        if (try_fault_before(shrinker, index, to, FAULT_AT_CALL) ||
            (!is_anchored && try_fault_before(shrinker, index, to, FAULT_FROM_CALL)))
            return;
    }
}

static bool try_pattern(struct shrinker *shrinker, size_t index, const char *pattern)
{
    struct scenario_step step = shrinker->best->steps[index];

    if (strcmp(step.fault.pattern, pattern) == 0)
        return true;
    SET_TEXT(step.fault.pattern, "%s", pattern);
    return try_step(shrinker, index, &step);
}

/*
 * Finds a pattern that means the same on another runtime: one kind of special memory, or else all
 * memory. Which back end serves as default memory differs.
 */
static void make_fault_portable(struct shrinker *shrinker, size_t index)
{
    for (size_t i = 0; special_patterns[i] != NULL; i++)
        if (try_pattern(shrinker, index, special_patterns[i]))
            return;
    try_pattern(shrinker, index, "memory");
}

static void anchor_faults(struct shrinker *shrinker)
{
    for (size_t i = shrinker->best->count; i-- > 0;)
        if (i < shrinker->best->count && shrinker->best->steps[i].action == ACTION_FAIL)
            anchor_fault(shrinker, i);
}

static void simplify_capacity(struct shrinker *shrinker)
{
    const struct scenario_step refusal = { .action = ACTION_FAIL,
                                           .fault = { "memkind/hbw*", FAULT_FROM_CALL, 1, 0, 0 } };

    for (int with_fault = 0; with_fault <= 1 && shrinker->best->limits_hbw; with_fault++) {
        struct scenario draft = scenario_copy_setup(shrinker->best);

        draft.limits_hbw = false;
        if (with_fault)
            scenario_add(&draft, &refusal);
        scenario_append(&draft, shrinker->best);
        attempt(shrinker, draft, draft.count);
    }
}

bool scenario_shrink(struct scenario *scenario, shrink_test *test, void *context, double deadline)
{
    struct shrinker shrinker = { scenario, test, context, deadline, 0 };

    do {
        simplify_capacity(&shrinker);
        anchor_faults(&shrinker);
        remove_steps(&shrinker);
        shrinker.gains = 0;
        anchor_faults(&shrinker);
        for (size_t i = 0; i < scenario->count && clock_seconds() < deadline; i++)
            while (i < scenario->count && simplify_step(&shrinker, i))
                continue;
        remove_steps(&shrinker);
    } while (shrinker.gains > 0 && clock_seconds() < deadline);

    const bool finished = clock_seconds() < deadline;
    shrinker.deadline = INFINITY;
    for (size_t i = 0; i < scenario->count && scenario->count <= FAULT_PLACES_TRIED; i++)
        if (scenario->steps[i].action == ACTION_FAIL)
            make_fault_portable(&shrinker, i);
    return finished;
}

static void renumber(unsigned *slot, unsigned first, unsigned *numbers, unsigned *next)
{
    if (*slot < first)
        return;
    if (numbers[*slot] == 0)
        numbers[*slot] = (*next)++;
    *slot = numbers[*slot];
}

void scenario_rename(struct scenario *scenario)
{
    unsigned allocators[ALLOCATOR_SLOTS] = { 0 };
    unsigned blocks[BLOCK_SLOTS] = { 0 };
    unsigned next_allocator = SLOT_FIRST_CREATED;
    unsigned next_block = BLOCK_NULL + 1;

    strings_free(&scenario->allocator_names);
    strings_free(&scenario->block_names);
    for (struct scenario_step *step = scenario->steps; step < scenario->steps + scenario->count;
         step++) {
        renumber(&step->allocator, SLOT_FIRST_CREATED, allocators, &next_allocator);
        renumber(&step->source, BLOCK_NULL + 1, blocks, &next_block);
        renumber(&step->block, BLOCK_NULL + 1, blocks, &next_block);
        for (unsigned i = 0;
             step->action == ACTION_CREATE && i < traits_count(&step->recipe.traits); i++) {
            struct omp_trait *trait = &step->recipe.traits.at[i];

            if (trait->key == KEY_FB_DATA && trait->value >= SLOT_FIRST_CREATED)
                trait->value = allocators[trait->value];
        }
    }
}

#include "harness/scenario/scenario.h"

#include "harness/base/memory.h"

const char *const special_patterns[] = { "memkind/hbw*", "memkind/dax*", "memkind/interleave",
                                         "mlock",        "numa",         NULL };

void scenario_add(struct scenario *scenario, const struct scenario_step *step)
{
    *APPEND(scenario->steps, scenario->count) = *step;
}

void scenario_append(struct scenario *scenario, const struct scenario *more)
{
    for (size_t i = 0; i < more->count; i++)
        scenario_add(scenario, &more->steps[i]);
}

struct scenario scenario_copy_setup(const struct scenario *scenario)
{
    struct scenario copy = *scenario;

    copy.steps = NULL;
    copy.count = 0;
    copy.allocator_names = strings_copy(&scenario->allocator_names);
    copy.block_names = strings_copy(&scenario->block_names);
    return copy;
}

struct scenario scenario_copy(const struct scenario *scenario)
{
    struct scenario copy = scenario_copy_setup(scenario);

    scenario_append(&copy, scenario);
    return copy;
}

void scenario_free(struct scenario *scenario)
{
    free(scenario->steps);
    strings_free(&scenario->allocator_names);
    strings_free(&scenario->block_names);
    *scenario = (struct scenario){ 0 };
}

bool scenario_uses(const struct scenario *scenario, enum action action)
{
    for (size_t i = 0; i < scenario->count; i++)
        if (scenario->steps[i].action == action)
            return true;
    return false;
}

static const char *recipe_missing(const struct recipe *recipe, const struct profile *profile)
{
    if (!profile->defined[recipe->space])
        return constant_name(recipe->space);
    for (unsigned i = 0; i < traits_count(&recipe->traits); i++) {
        const struct omp_trait *trait = &recipe->traits.at[i];

        if (!profile->defined[trait->key])
            return constant_name(trait->key);
        if (trait->form == TRAIT_NAMED && !profile->defined[trait->value])
            return constant_name((enum constant)trait->value);
    }
    return NULL;
}

const char *scenario_missing(const struct scenario *scenario, const bool has[ROUTINE_COUNT],
                             const struct profile *profile)
{
    const char *missing = NULL;

    for (size_t i = 0; i < scenario->count && missing == NULL; i++) {
        const struct scenario_step *step = &scenario->steps[i];

        if (action_is_call(step->action) && !has[step_routine(step)])
            missing = routine_name(step_routine(step));
        else if (step->action == ACTION_CREATE)
            missing = recipe_missing(&step->recipe, profile);
    }
    return missing;
}

size_t matching_end(const struct scenario_step *steps, size_t opening)
{
    size_t at = opening;

    for (unsigned depth = 1; depth > 0;) {
        at++;
        if (action_opens(steps[at].action))
            depth++;
        else if (steps[at].action == ACTION_END)
            depth--;
    }
    return at;
}

bool recipe_says_default(const struct recipe *recipe)
{
    for (unsigned i = 0; i < traits_count(&recipe->traits); i++)
        if (trait_says_default(&recipe->traits.at[i]))
            return true;
    return false;
}

enum routine step_routine(const struct scenario_step *step)
{
    static const enum routine routines[] = {
        [ACTION_FREE] = ROUTINE_FREE,
        [ACTION_CREATE] = ROUTINE_INIT_ALLOCATOR,
        [ACTION_DESTROY] = ROUTINE_DESTROY_ALLOCATOR,
        [ACTION_SET_DEFAULT] = ROUTINE_SET_DEFAULT,
        [ACTION_GET_DEFAULT] = ROUTINE_GET_DEFAULT,
    };

    return step->action == ACTION_REQUEST ? step->args.routine : routines[step->action];
}

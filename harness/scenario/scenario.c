#include "harness/scenario/scenario.h"

#include "harness/base/memory.h"

#include <stdlib.h>

const char *const special_patterns[] = { "memkind/hbw*", "memkind/dax*", "memkind/interleave",
                                         "mlock",        "numa",         NULL };

void scenario_add(struct scenario *scenario, const struct scenario_step *step)
{
    *APPEND(scenario->steps, scenario->count) = *step;
}

static struct strings copy_names(const struct strings *names)
{
    struct strings copy = { 0 };

    for (size_t i = 0; i < names->count; i++)
        strings_add(&copy, names->items[i]);
    return copy;
}

struct scenario scenario_copy_setup(const struct scenario *scenario)
{
    struct scenario copy = *scenario;

    copy.steps = NULL;
    copy.count = 0;
    copy.allocator_names = copy_names(&scenario->allocator_names);
    copy.block_names = copy_names(&scenario->block_names);
    return copy;
}

struct scenario scenario_copy(const struct scenario *scenario)
{
    struct scenario copy = scenario_copy_setup(scenario);

    for (size_t i = 0; i < scenario->count; i++)
        scenario_add(&copy, &scenario->steps[i]);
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
    for (unsigned i = 0; i < recipe->trait_count; i++) {
        const struct trait *trait = &recipe->traits[i];

        if (!profile->defined[trait->key])
            return constant_name(trait->key);
        if (trait->named && !profile->defined[trait->value])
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

        if (action_is_call(step->action) && !has[action_routine(step->action)])
            missing = routine_name(action_routine(step->action));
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

const struct trait *recipe_trait(const struct recipe *recipe, enum constant key)
{
    for (unsigned i = 0; i < recipe->trait_count; i++) {
        const struct trait *trait = &recipe->traits[i];

        if (trait->key == key)
            return trait->named && trait->value == VALUE_DEFAULT ? NULL : trait;
    }
    return NULL;
}

size_t recipe_value(const struct recipe *recipe, enum constant key, size_t otherwise)
{
    const struct trait *trait = recipe_trait(recipe, key);

    return trait ? trait->value : otherwise;
}

bool recipe_says_default(const struct recipe *recipe)
{
    for (unsigned i = 0; i < recipe->trait_count; i++)
        if (recipe_trait(recipe, recipe->traits[i].key) == NULL)
            return true;
    return false;
}

void recipe_add(struct recipe *recipe, enum constant key, size_t value)
{
    recipe->traits[recipe->trait_count++] = (struct trait){ key, !key_takes_number(key), value };
}

size_t key_values(enum constant key, const enum constant **values)
{
    static const struct {
        enum constant key;
        size_t count;
        enum constant values[6];
    } named[] = {
        { KEY_SYNC_HINT,
          4,
          { VALUE_CONTENDED, VALUE_UNCONTENDED, VALUE_SERIALIZED, VALUE_PRIVATE } },
        { KEY_ACCESS,
          6,
          { VALUE_ALL, VALUE_CGROUP, VALUE_PTEAM, VALUE_THREAD, VALUE_DEVICE, VALUE_MEMSPACE } },
        { KEY_FALLBACK,
          4,
          { VALUE_DEFAULT_MEM_FB, VALUE_NULL_FB, VALUE_ABORT_FB, VALUE_ALLOCATOR_FB } },
        { KEY_PINNED, 2, { VALUE_FALSE, VALUE_TRUE } },
        { KEY_PARTITION,
          4,
          { VALUE_ENVIRONMENT, VALUE_NEAREST, VALUE_BLOCKED, VALUE_INTERLEAVED } },
        { KEY_TARGET_ACCESS, 2, { VALUE_SINGLE, VALUE_MULTIPLE } },
        { KEY_ATOMIC_SCOPE, 2, { VALUE_DEVICE, VALUE_ALL } },
    };

    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (named[i].key == key) {
            *values = named[i].values;
            return named[i].count;
        }
    }
    return 0;
}

bool key_takes_number(enum constant key)
{
    const enum constant *values;

    return key_values(key, &values) == 0;
}

enum routine action_routine(enum action action)
{
    static const enum routine routines[] = {
        [ACTION_ALLOC] = ROUTINE_ALLOC,
        [ACTION_ALIGNED_ALLOC] = ROUTINE_ALIGNED_ALLOC,
        [ACTION_CALLOC] = ROUTINE_CALLOC,
        [ACTION_ALIGNED_CALLOC] = ROUTINE_ALIGNED_CALLOC,
        [ACTION_REALLOC] = ROUTINE_REALLOC,
        [ACTION_FREE] = ROUTINE_FREE,
        [ACTION_CREATE] = ROUTINE_INIT_ALLOCATOR,
        [ACTION_DESTROY] = ROUTINE_DESTROY_ALLOCATOR,
        [ACTION_SET_DEFAULT] = ROUTINE_SET_DEFAULT,
        [ACTION_GET_DEFAULT] = ROUTINE_GET_DEFAULT,
    };

    return routines[action];
}

size_t step_bytes(const struct scenario_step *step)
{
    size_t bytes = step->size;

    if (action_zeroes(step->action) && __builtin_mul_overflow(step->size, step->count, &bytes))
        return SIZE_MAX;
    return bytes;
}

#include "harness/scenario/search/choices.h"

#include "harness/base/number.h"

#include <stdio.h>

#define PAGE (4 * KIB)
#define POSSIBLE_SIZE_MAX (4 * MIB)

#define PICK(dice, array) ((array)[roll(dice, COUNT_OF(array))])

/* In how many of 100 scenarios. What is slow, or ends the process, is rare. */
static const unsigned char frequencies[FEATURE_COUNT] = {
    [FEATURE_ALIGNED_ALLOC] = 35,
    [FEATURE_CALLOC] = 35,
    [FEATURE_ALIGNED_CALLOC] = 25,
    [FEATURE_REALLOC] = 50,
    [FEATURE_SPACES] = 40,
    [FEATURE_POOLS] = 65,
    [FEATURE_VAST_POOLS] = 8,
    [FEATURE_ALIGNMENT] = 40,
    [FEATURE_SYNC_HINT] = 25,
    [FEATURE_ACCESS] = 25,
    [FEATURE_PINNED] = 20,
    [FEATURE_PARTITION] = 20,
    [FEATURE_DEVICE_TRAITS] = 10,
    [FEATURE_DEFAULT_VALUES] = 8,
    [FEATURE_CHAINS] = 45,
    [FEATURE_LONG_CHAIN] = 2,
    [FEATURE_ABORT] = 5,
    [FEATURE_PREDEFINED] = 30,
    [FEATURE_DEFAULT_ALLOCATOR] = 30,
    [FEATURE_NULL_HANDLES] = 40,
    [FEATURE_CHURN] = 25,
    [FEATURE_ZERO_SIZES] = 15,
    [FEATURE_LARGE_SIZES] = 3,
    [FEATURE_IMPOSSIBLE_SIZES] = 10,
    [FEATURE_FAULTS] = 25,
    [FEATURE_HBW_LIMIT] = 15,
    [FEATURE_REPEATS] = 12,
    [FEATURE_TASKS] = 5,
    [FEATURE_POSIX_THREADS] = 3,
    [FEATURE_TEAMS] = 6,
    [FEATURE_RACES] = 2,
};

static bool is_offered(const struct generation *generation, enum feature feature)
{
    if (feature <= FEATURE_REALLOC)
        return generation->has[action_routine((enum action)feature)];
    if (feature == FEATURE_DEVICE_TRAITS)
        return generation->level >= SPEC_6_0;
    return feature != FEATURE_HBW_LIMIT || generation->setting == SETTING_HBW;
}

/* Mostly by nothing, or by a little. */
static size_t nudged(struct dice *dice, size_t size)
{
    static const size_t reaches[] = { 1, 2, 17, 129 };
    const size_t by = roll(dice, PICK(dice, reaches));

    return one_in(dice, 2) && by < size ? size - by : size + by;
}

static size_t fresh_size(struct dice *dice)
{
    static const size_t large[] = {
        64 * KIB, 128 * KIB, 192 * KIB, 512 * KIB, MIB, 2 * MIB, 3 * MIB
    };

    if (now_and_then(dice, FEATURE_LARGE_SIZES, 3))
        return nudged(dice, PICK(dice, large));
    switch (roll(dice, 8)) {
    case 0:
        return 1 + roll(dice, 32);
    case 1:
        return nudged(dice, PAGE * (1 + roll(dice, 3)));
    case 2:
    case 3:
        return nudged(dice, (size_t)1 << (4 + roll(dice, 11)));
    case 4:
        return 1 + roll(dice, 2 * PAGE);
    default:
        return 1 + roll(dice, 600);
    }
}

struct dice dice_for(const struct generation *generation, uint64_t number)
{
    struct dice dice = { .random = { random_mix(generation->seed) ^ random_mix(~number) },
                         .generation = generation };

    /* Now and then nearly everything, for what needs many features together. */
    const unsigned boost = one_in(&dice, 16) ? 3 : 1;
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (roll(&dice, 100) < boost * frequencies[feature] && is_offered(generation, feature))
            dice.features |= (uint64_t)1 << feature;
    for (size_t i = 0; i < FAVOURITE_SIZES; i++)
        dice.favourites[i] = fresh_size(&dice);
    return dice;
}

size_t choose_impossible_size(struct dice *dice)
{
    if (one_in(dice, 2))
        return SIZE_MAX - roll(dice, one_in(dice, 2) ? 128 : 2 * PAGE);
    return nudged(dice, (size_t)1 << (59 + roll(dice, 5)));
}

size_t choose_size(struct dice *dice, size_t pool)
{
    static const size_t sixteenths[] = { 1, 2, 4, 5, 8, 9, 10, 12, 15, 16, 16, 17, 32 };

    if (now_and_then(dice, FEATURE_ZERO_SIZES, 10))
        return 0;
    if (now_and_then(dice, FEATURE_IMPOSSIBLE_SIZES, 8))
        return choose_impossible_size(dice);
    if (pool <= POSSIBLE_SIZE_MAX / 2 && one_in(dice, pool > 16 * PAGE ? 6 : 2))
        return nudged(dice, 1 + (pool * PICK(dice, sixteenths) - 1) / 16);
    return one_in(dice, 3) ? fresh_size(dice) : PICK(dice, dice->favourites);
}

static size_t choose_alignment(struct dice *dice)
{
    return (size_t)1 << roll(dice, one_in(dice, 30) ? 23 : 14);
}

/* Factors whose product wraps round to something small, whichever of them a check looks at. */
static void choose_overflow(struct dice *dice, struct step *request, size_t unit)
{
    const size_t size = unit << (1 + roll(dice, one_in(dice, 2) ? 4 : 40));

    request->size = size;
    request->count = SIZE_MAX / size + 1 + roll(dice, 3);
    if (request->count % unit == 0 && one_in(dice, 2)) {
        request->size = request->count;
        request->count = size;
    }
}

void choose_arguments(struct dice *dice, struct step *request, size_t bytes)
{
    size_t unit = 1;

    if (action_is_aligned(request->action)) {
        unit = choose_alignment(dice);
        while (bytes > 0 && unit > bytes && !one_in(dice, 8))
            unit /= 2;
        request->alignment = unit;
    }
    if (action_zeroes(request->action)) {
        request->count = one_in(dice, 3) ? 1 : 1 + roll(dice, 16);
        if (bytes == 0 && one_in(dice, 2)) {
            request->count = 0;
            request->size = unit * roll(dice, 4);
            return;
        }
        if (bytes > POSSIBLE_SIZE_MAX && one_in(dice, 2)) {
            choose_overflow(dice, request, unit);
            return;
        }
        if (bytes / request->count < unit)
            request->count = 1;
        bytes /= request->count;
    }
    request->size = bytes > 0 && bytes < unit ? unit : bytes - bytes % unit;
}

static size_t choose_pool(struct dice *dice)
{
    static const size_t vast[] = { 4 * GIB, 4 * GIB + 64, (size_t)1 << 61, SIZE_MAX - 1 };

    if (now_and_then(dice, FEATURE_VAST_POOLS, 2))
        return one_in(dice, 4) ? MIB : PICK(dice, vast);
    if (one_in(dice, 12))
        return 1 + roll(dice, 64);
    if (one_in(dice, 2))
        return (size_t)1 << (9 + roll(dice, 8));

    size_t pool = PICK(dice, dice->favourites);
    pool *= 1 + roll(dice, 6);
    pool += roll(dice, 512);
    return pool < POSSIBLE_SIZE_MAX ? pool : POSSIBLE_SIZE_MAX;
}

static void add_named(struct dice *dice, struct recipe *recipe, enum constant key)
{
    const enum constant *values;
    size_t count = key_values(key, &values);

    if (key == KEY_ACCESS && !has_feature(dice, FEATURE_DEVICE_TRAITS))
        count -= 2;
    recipe_add(recipe, key, values[roll(dice, count)]);
}

static void add_fallback(struct dice *dice, struct recipe *recipe, unsigned fb_data)
{
    enum constant fallback = one_in(dice, 4) ? VALUE_DEFAULT_MEM_FB : VALUE_NULL_FB;

    if (has_feature(dice, FEATURE_CHAINS) && fb_data != SLOT_NULL && !one_in(dice, 4))
        fallback = VALUE_ALLOCATOR_FB;
    else if (now_and_then(dice, FEATURE_ABORT, 2))
        fallback = VALUE_ABORT_FB;
    if (fallback != VALUE_DEFAULT_MEM_FB || one_in(dice, 2))
        recipe_add(recipe, KEY_FALLBACK, fallback);
    if (fallback == VALUE_ALLOCATOR_FB || (fb_data != SLOT_NULL && one_in(dice, 10)))
        recipe_add(recipe, KEY_FB_DATA, fb_data);
}

static void say_default(struct dice *dice, struct recipe *recipe)
{
    const enum constant key = KEY_SYNC_HINT + roll(dice, KEY_PARTITION - KEY_SYNC_HINT + 1);
    unsigned at = 0;

    while (at < recipe->trait_count && recipe->traits[at].key != key)
        at++;
    if (key == KEY_FB_DATA)
        return;
    recipe->traits[at] = (struct trait){ key, true, VALUE_DEFAULT };
    recipe->trait_count += at == recipe->trait_count;
}

static void shuffle(struct dice *dice, struct recipe *recipe)
{
    for (unsigned i = recipe->trait_count; i > 1; i--) {
        const unsigned other = roll(dice, i);
        const struct trait trait = recipe->traits[other];

        recipe->traits[other] = recipe->traits[i - 1];
        recipe->traits[i - 1] = trait;
    }
}

/* A scenario that has a trait among its features mostly uses it. */
static bool mostly(struct dice *dice, enum feature feature)
{
    return has_feature(dice, feature) && !one_in(dice, 4);
}

struct recipe choose_recipe(struct dice *dice, unsigned fb_data)
{
    static const enum constant spaces[] = { SPACE_HIGH_BW,   SPACE_HIGH_BW, SPACE_HIGH_BW,
                                            SPACE_LARGE_CAP, SPACE_CONST,   SPACE_LOW_LAT };
    struct recipe recipe = { .space = SPACE_DEFAULT };

    if (mostly(dice, FEATURE_SPACES) || mostly(dice, FEATURE_HBW_LIMIT))
        recipe.space = PICK(dice, spaces);
    else if (now_and_then(dice, FEATURE_DEVICE_TRAITS, 4))
        recipe.space = SPACE_NULL;
    if (one_in(dice, 24))
        return recipe;

    add_fallback(dice, &recipe, fb_data);
    if (has_feature(dice, FEATURE_POOLS) && !one_in(dice, 8))
        recipe_add(&recipe, KEY_POOL_SIZE, choose_pool(dice));
    if (mostly(dice, FEATURE_ALIGNMENT))
        recipe_add(&recipe, KEY_ALIGNMENT, choose_alignment(dice));
    if (mostly(dice, FEATURE_SYNC_HINT))
        add_named(dice, &recipe, KEY_SYNC_HINT);
    if (mostly(dice, FEATURE_ACCESS))
        add_named(dice, &recipe, KEY_ACCESS);
    if (mostly(dice, FEATURE_PINNED))
        add_named(dice, &recipe, KEY_PINNED);
    if (mostly(dice, FEATURE_PARTITION))
        add_named(dice, &recipe, KEY_PARTITION);
    if (now_and_then(dice, FEATURE_DEVICE_TRAITS, 3))
        add_named(dice, &recipe, KEY_TARGET_ACCESS);
    if (now_and_then(dice, FEATURE_DEVICE_TRAITS, 3))
        add_named(dice, &recipe, KEY_ATOMIC_SCOPE);
    if (now_and_then(dice, FEATURE_DEVICE_TRAITS, 3))
        recipe_add(&recipe, KEY_PART_SIZE, nudged(dice, PAGE << roll(dice, 4)));
    if (mostly(dice, FEATURE_DEFAULT_VALUES))
        say_default(dice, &recipe);
    shuffle(dice, &recipe);
    return recipe;
}

struct fault choose_fault(struct dice *dice)
{
    static const char *const patterns[] = { "memory",       "memory",    "memory", "memory",
                                            "memkind/hbw*", "memkind/*", "malloc", "mlock" };
    struct fault fault = { .when = one_in(dice, 2) ? FAULT_AT_CALL : FAULT_FROM_CALL };

    fault.call = one_in(dice, 2) ? 1 : 1 + roll(dice, 6);
    snprintf(fault.pattern, sizeof fault.pattern, "%s", PICK(dice, patterns));
    if (one_in(dice, 5)) {
        fault.when = FAULT_BY_CHANCE;
        fault.chance = 0.25;
        fault.seed = roll(dice, 1000);
    }
    return fault;
}

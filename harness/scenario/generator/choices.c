#include "harness/scenario/generator/choices.h"

#include "harness/base/number.h"

#include <stdio.h>

#define PAGE (4 * KIB)
#define POSSIBLE_SIZE_MAX (4 * MIB)

#define PICK(generator, array) ((array)[roll(generator, COUNT_OF(array))])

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
    [FEATURE_CROWD] = 2,
    [FEATURE_MEGABYTES] = 4,
};

static bool is_offered(const struct generation *generation, enum feature feature)
{
    if (feature <= FEATURE_REALLOC)
        return generation->has[request_routines[feature]];
    if (feature >= FEATURE_FIRST_HEAVY)
        return generation->may_be_heavy;
    if (feature == FEATURE_DEVICE_TRAITS)
        return generation->level >= SPEC_6_0;
    return feature != FEATURE_HBW_LIMIT || generation->setting == SETTING_HBW;
}

/* Mostly by nothing, or by a little. */
static size_t nudged(struct generator *generator, size_t size)
{
    static const size_t reaches[] = { 1, 2, 17, 129 };
    const size_t by = roll(generator, PICK(generator, reaches));

    return one_in(generator, 2) && by < size ? size - by : size + by;
}

static size_t fresh_size(struct generator *generator)
{
    static const size_t large[] = {
        64 * KIB, 128 * KIB, 192 * KIB, 512 * KIB, MIB, 2 * MIB, 3 * MIB
    };
    static const size_t mapped[] = { 192 * KIB, MIB, 2 * MIB, 3 * MIB, 7 * MIB };

    if (now_and_then(generator, FEATURE_MEGABYTES, 3))
        return nudged(generator, PICK(generator, mapped));
    if (now_and_then(generator, FEATURE_LARGE_SIZES, 3))
        return nudged(generator, PICK(generator, large));
    switch (roll(generator, 8)) {
    case 0:
        return 1 + roll(generator, 32);
    case 1:
        return nudged(generator, PAGE * (1 + roll(generator, 3)));
    case 2:
    case 3:
        return nudged(generator, (size_t)1 << (4 + roll(generator, 11)));
    case 4:
        return 1 + roll(generator, 2 * PAGE);
    default:
        return 1 + roll(generator, 600);
    }
}

struct generator generator_for(const struct generation *generation, uint64_t number)
{
    struct generator generator = { .random = { random_mix(generation->seed) ^ random_mix(~number) },
                                   .generation = generation };

    /* Now and then nearly everything, for what needs many features together. */
    const unsigned boost = one_in(&generator, 16) ? 3 : 1;
    struct random for_heavy = { ~generator.random.state }; /* Leaves the others as they are. */

    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        struct random *random = feature < FEATURE_FIRST_HEAVY ? &generator.random : &for_heavy;

        if (random_below(random, 100) < (uint64_t)boost * frequencies[feature] &&
            is_offered(generation, feature))
            generator.features |= (uint64_t)1 << feature;
    }
    for (size_t i = 0; i < FAVOURITE_SIZES; i++)
        generator.favourites[i] = fresh_size(&generator);
    return generator;
}

static size_t choose_impossible_size(struct generator *generator)
{
    if (one_in(generator, 2))
        return SIZE_MAX - roll(generator, one_in(generator, 2) ? 128 : 2 * PAGE);
    return nudged(generator, (size_t)1 << (59 + roll(generator, 5)));
}

size_t choose_size(struct generator *generator, size_t pool)
{
    static const size_t sixteenths[] = { 1, 2, 4, 5, 8, 9, 10, 12, 15, 16, 16, 17, 32 };

    if (now_and_then(generator, FEATURE_ZERO_SIZES, 10))
        return 0;
    if (now_and_then(generator, FEATURE_IMPOSSIBLE_SIZES, 8))
        return choose_impossible_size(generator);
    if (pool <= POSSIBLE_SIZE_MAX / 2 && one_in(generator, pool > 16 * PAGE ? 6 : 2))
        return nudged(generator, 1 + (pool * PICK(generator, sixteenths) - 1) / 16);
    return one_in(generator, 3) ? fresh_size(generator) : PICK(generator, generator->favourites);
}

size_t choose_small_size(struct generator *generator)
{
    const size_t most = (size_t)16 << roll(generator, 7);

    return most - roll(generator, most / 2);
}

static size_t choose_alignment(struct generator *generator)
{
    return (size_t)1 << roll(generator, one_in(generator, 30) ? 23 : 14);
}

/* Factors whose product wraps round to something small, whichever of them a check looks at. */
static void choose_overflow(struct generator *generator, struct omp_request *request, size_t unit)
{
    const size_t size = unit << (1 + roll(generator, one_in(generator, 2) ? 4 : 40));

    request->size = size;
    request->count = SIZE_MAX / size + 1 + roll(generator, 3);
    if (request->count % unit == 0 && one_in(generator, 2)) {
        request->size = request->count;
        request->count = size;
    }
}

void choose_arguments(struct generator *generator, struct omp_request *request, size_t bytes)
{
    size_t unit = 1;

    if (routine_is_aligned(request->routine)) {
        unit = choose_alignment(generator);
        while (bytes > 0 && unit > bytes && !one_in(generator, 8))
            unit /= 2;
        request->alignment = unit;
    }
    if (routine_zeroes(request->routine)) {
        request->count = one_in(generator, 3) ? 1 : 1 + roll(generator, 16);
        if (bytes == 0 && one_in(generator, 2)) {
            request->count = 0;
            request->size = unit * roll(generator, 4);
            return;
        }
        if (bytes > POSSIBLE_SIZE_MAX && one_in(generator, 2)) {
            choose_overflow(generator, request, unit);
            return;
        }
        if (bytes / request->count < unit)
            request->count = 1;
        bytes /= request->count;
    }
    request->size = bytes > 0 && bytes < unit ? unit : bytes - bytes % unit;
}

static size_t choose_pool(struct generator *generator)
{
    static const size_t vast[] = { 4 * GIB, 4 * GIB + 64, (size_t)1 << 61, SIZE_MAX - 1 };

    if (now_and_then(generator, FEATURE_VAST_POOLS, 2))
        return one_in(generator, 4) ? MIB : PICK(generator, vast);
    if (now_and_then(generator, FEATURE_MEGABYTES, 2))
        return MIB * (1 + roll(generator, 4));
    if (one_in(generator, 12))
        return 1 + roll(generator, 64);
    if (one_in(generator, 2))
        return (size_t)1 << (9 + roll(generator, 8));

    size_t pool = PICK(generator, generator->favourites);
    pool *= 1 + roll(generator, 6);
    pool += roll(generator, 512);
    return pool < POSSIBLE_SIZE_MAX ? pool : POSSIBLE_SIZE_MAX;
}

static void add_named(struct generator *generator, struct recipe *recipe, enum constant key)
{
    const enum constant *values;
    size_t count = key_values(key, &values);

    if (key == KEY_ACCESS && !has_feature(generator, FEATURE_DEVICE_TRAITS))
        count -= 2;
    traits_add(&recipe->traits, trait_of(key, values[roll(generator, count)]));
}

static void add_fallback(struct generator *generator, struct recipe *recipe, unsigned fb_data)
{
    enum constant fallback = one_in(generator, 4) ? VALUE_DEFAULT_MEM_FB : VALUE_NULL_FB;

    if (has_feature(generator, FEATURE_CHAINS) && fb_data != SLOT_NULL && !one_in(generator, 4))
        fallback = VALUE_ALLOCATOR_FB;
    else if (now_and_then(generator, FEATURE_ABORT, 2))
        fallback = VALUE_ABORT_FB;
    if (fallback != VALUE_DEFAULT_MEM_FB || one_in(generator, 2))
        traits_add(&recipe->traits, trait_of(KEY_FALLBACK, fallback));
    if (fallback == VALUE_ALLOCATOR_FB || (fb_data != SLOT_NULL && one_in(generator, 10)))
        traits_add(&recipe->traits, trait_of(KEY_FB_DATA, fb_data));
}

static void say_default(struct generator *generator, struct recipe *recipe)
{
    const enum constant key = KEY_SYNC_HINT + roll(generator, KEY_PARTITION - KEY_SYNC_HINT + 1);
    unsigned at = 0;

    while (at < traits_count(&recipe->traits) && recipe->traits.at[at].key != key)
        at++;
    if (key == KEY_FB_DATA)
        return;
    recipe->traits.at[at] = (struct omp_trait)NAMED(key, VALUE_DEFAULT);
}

static void shuffle(struct generator *generator, struct recipe *recipe)
{
    for (unsigned i = traits_count(&recipe->traits); i > 1; i--) {
        const unsigned other = roll(generator, i);
        const struct omp_trait trait = recipe->traits.at[other];

        recipe->traits.at[other] = recipe->traits.at[i - 1];
        recipe->traits.at[i - 1] = trait;
    }
}

/* A scenario that has a trait among its features mostly uses it. */
static bool mostly(struct generator *generator, enum feature feature)
{
    return has_feature(generator, feature) && !one_in(generator, 4);
}

struct recipe choose_recipe(struct generator *generator, unsigned fb_data)
{
    static const enum constant spaces[] = { SPACE_HIGH_BW,   SPACE_HIGH_BW, SPACE_HIGH_BW,
                                            SPACE_LARGE_CAP, SPACE_CONST,   SPACE_LOW_LAT };
    struct recipe recipe = { .space = SPACE_DEFAULT };

    if (mostly(generator, FEATURE_SPACES) || mostly(generator, FEATURE_HBW_LIMIT))
        recipe.space = PICK(generator, spaces);
    else if (now_and_then(generator, FEATURE_DEVICE_TRAITS, 4))
        recipe.space = SPACE_NULL;
    if (one_in(generator, 24))
        return recipe;

    add_fallback(generator, &recipe, fb_data);
    if (has_feature(generator, FEATURE_POOLS) && !one_in(generator, 8))
        traits_add(&recipe.traits, trait_of(KEY_POOL_SIZE, choose_pool(generator)));
    if (mostly(generator, FEATURE_ALIGNMENT))
        traits_add(&recipe.traits, trait_of(KEY_ALIGNMENT, choose_alignment(generator)));
    if (mostly(generator, FEATURE_SYNC_HINT))
        add_named(generator, &recipe, KEY_SYNC_HINT);
    if (mostly(generator, FEATURE_ACCESS))
        add_named(generator, &recipe, KEY_ACCESS);
    if (mostly(generator, FEATURE_PINNED))
        add_named(generator, &recipe, KEY_PINNED);
    if (mostly(generator, FEATURE_PARTITION))
        add_named(generator, &recipe, KEY_PARTITION);
    if (now_and_then(generator, FEATURE_DEVICE_TRAITS, 3))
        add_named(generator, &recipe, KEY_TARGET_ACCESS);
    if (now_and_then(generator, FEATURE_DEVICE_TRAITS, 3))
        add_named(generator, &recipe, KEY_ATOMIC_SCOPE);
    if (now_and_then(generator, FEATURE_DEVICE_TRAITS, 3))
        traits_add(&recipe.traits,
                   trait_of(KEY_PART_SIZE, nudged(generator, PAGE << roll(generator, 4))));
    if (mostly(generator, FEATURE_DEFAULT_VALUES))
        say_default(generator, &recipe);
    shuffle(generator, &recipe);
    return recipe;
}

struct fault choose_fault(struct generator *generator)
{
    static const char *const patterns[] = { "memory",       "memory",    "memory", "memory",
                                            "memkind/hbw*", "memkind/*", "malloc", "mlock" };
    struct fault fault = { .when = one_in(generator, 2) ? FAULT_AT_CALL : FAULT_FROM_CALL };

    fault.call = one_in(generator, 2) ? 1 : 1 + roll(generator, 6);
    snprintf(fault.pattern, sizeof fault.pattern, "%s", PICK(generator, patterns));
    if (one_in(generator, 5)) {
        fault.when = FAULT_BY_CHANCE;
        fault.chance = 0.25;
        fault.seed = roll(generator, 1000);
    }
    return fault;
}

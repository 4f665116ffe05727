/*
 * The generator's random choices: sizes, traits and faults.
 *
 * Each scenario draws a small set of features and uses only those (swarm testing). With all of them
 * at once, the rare combinations would get a call or two, and the shallowest bug would end each
 * run.
 *
 * Roll at most once in an argument list or an initializer: their order is the compiler's choice.
 */
#ifndef HARNESS_SCENARIO_GENERATOR_CHOICES_H
#define HARNESS_SCENARIO_GENERATOR_CHOICES_H

#include "harness/scenario/generator/generate.h"
#include "harness/shared/random.h"

enum feature {
    /* These count as request_routines does. */
    FEATURE_ALIGNED_ALLOC = 1,
    FEATURE_CALLOC,
    FEATURE_ALIGNED_CALLOC,
    FEATURE_REALLOC,

    FEATURE_SPACES,
    FEATURE_POOLS,
    FEATURE_VAST_POOLS,
    FEATURE_ALIGNMENT,
    FEATURE_SYNC_HINT,
    FEATURE_ACCESS,
    FEATURE_PINNED,
    FEATURE_PARTITION,
    FEATURE_DEVICE_TRAITS,
    FEATURE_DEFAULT_VALUES,
    FEATURE_CHAINS,
    FEATURE_LONG_CHAIN,
    FEATURE_ABORT,

    FEATURE_PREDEFINED,
    FEATURE_DEFAULT_ALLOCATOR,
    FEATURE_NULL_HANDLES,
    FEATURE_CHURN, /* Allocators come and go. */

    FEATURE_ZERO_SIZES,
    FEATURE_LARGE_SIZES,
    FEATURE_IMPOSSIBLE_SIZES,

    FEATURE_FAULTS,
    FEATURE_HBW_LIMIT,
    FEATURE_REPEATS,
    FEATURE_TASKS,
    FEATURE_POSIX_THREADS,
    FEATURE_TEAMS,
    FEATURE_RACES,

    FEATURE_FIRST_HEAVY,
    FEATURE_CROWD = FEATURE_FIRST_HEAVY, /* Hundreds of equal blocks. */
    FEATURE_MEGABYTES,                   /* Blocks and pools of that order, and leaps in size. */
    FEATURE_COUNT,
};

enum { FAVOURITE_SIZES = 4 };

struct generator {
    struct random random;
    const struct generation *generation;
    uint64_t features;
    size_t favourites[FAVOURITE_SIZES]; /* Reused, so that freed storage is. */
};

struct generator generator_for(const struct generation *generation, uint64_t number);

static inline bool has_feature(const struct generator *generator, enum feature feature)
{
    return (generator->features >> feature) & 1;
}

static inline unsigned roll(struct generator *generator, size_t sides)
{
    return (unsigned)random_below(&generator->random, sides);
}

static inline bool one_in(struct generator *generator, unsigned sides)
{
    return roll(generator, sides) == 0;
}

/* For a feature that the scenario has, and then only one time in so many. */
static inline bool now_and_then(struct generator *generator, enum feature feature, unsigned sides)
{
    return has_feature(generator, feature) && one_in(generator, sides);
}

/* `fb_data` is the allocator to fall back to, should the recipe want one. */
struct recipe choose_recipe(struct generator *generator, unsigned fb_data);

/* `pool` is that of the allocator to be asked, or SIZE_MAX. */
size_t choose_size(struct generator *generator, size_t pool);

/* Up to 1 KiB, and as often tiny as not. */
size_t choose_small_size(struct generator *generator);

/* Sets the arguments of a request, whose routine is chosen, to ask for about `bytes`. */
void choose_arguments(struct generator *generator, struct omp_request *request, size_t bytes);

struct fault choose_fault(struct generator *generator);

#endif

/* Seeded pseudo-random numbers (SplitMix64): the same on every machine. */
#ifndef HARNESS_SHARED_RANDOM_H
#define HARNESS_SHARED_RANDOM_H

#include <stdint.h>

struct random {
    uint64_t state; /* Start it at the seed. */
};

static inline uint64_t random_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* Stirs a string into a hash. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text != '\0'; text++)
        hash = random_mix(hash + (unsigned char)*text);
    return hash;
}

static inline uint64_t random_next(struct random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    return random_mix(random->state);
}

/* From 0 to bound - 1. */
static inline uint64_t random_below(struct random *random, uint64_t bound)
{
    return random_next(random) % bound;
}

#endif

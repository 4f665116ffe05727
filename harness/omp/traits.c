#include "harness/omp/traits.h"

#include "harness/shared/macros.h"

unsigned traits_count(const struct omp_traits *traits)
{
    unsigned count = 0;

    while (count < TRAITS_MAX && traits->at[count].form != TRAIT_ABSENT)
        count++;
    return count;
}

const struct omp_trait *traits_find(const struct omp_traits *traits, enum constant key)
{
    for (size_t i = 0; i < TRAITS_MAX; i++)
        if (traits->at[i].key == key && traits->at[i].form != TRAIT_ABSENT)
            return &traits->at[i];
    return NULL;
}

uintptr_t traits_value(const struct omp_traits *traits, enum constant key, uintptr_t otherwise)
{
    const struct omp_trait *trait = traits_find(traits, key);

    return trait && !trait_says_default(trait) ? trait->value : otherwise;
}

void traits_add(struct omp_traits *traits, struct omp_trait trait)
{
    const unsigned gap = traits_count(traits);

    if (gap < TRAITS_MAX && !traits_find(traits, trait.key))
        traits->at[gap] = trait;
}

struct omp_trait trait_of(enum constant key, uintptr_t value)
{
    const enum trait_form form = key == KEY_FB_DATA      ? TRAIT_ALLOCATOR
                                 : key_takes_number(key) ? TRAIT_NUMBER
                                                         : TRAIT_NAMED;

    return (struct omp_trait){ form, key, value };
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

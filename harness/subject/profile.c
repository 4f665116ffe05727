#include "harness/subject/profile.h"

#define AS_USUAL_VALUE(ours, name, usual) usual,

enum { VALUE_ALL_IN_6_0 = 19 };

bool constant_is_required(enum constant constant)
{
    return constant != SPACE_NULL && (constant <= KEY_PARTITION ||
                                      (constant >= VALUE_DEFAULT && constant <= VALUE_INTERLEAVED));
}

static bool is_for_partitioners(enum constant constant)
{
    return constant == KEY_PARTITIONER || constant == KEY_PARTITIONER_ARG ||
           constant >= VALUE_PARTITIONER;
}

struct profile profile_inferred(const struct profile *exported, const bool has[ROUTINE_COUNT],
                                bool has_kmpc_alloc)
{
    struct profile profile = { .value = { OMP_CONSTANTS(AS_USUAL_VALUE) } };
    const bool has_6_0_numbers = exported->defined[SPACE_NULL];

    for (enum constant constant = 0; constant < CONSTANT_COUNT; constant++) {
        if (exported->defined[constant])
            profile.value[constant] = exported->value[constant];
        profile.defined[constant] =
            constant_is_required(constant) ||
            (has_6_0_numbers && (has[ROUTINE_INIT_PARTITIONER] || !is_for_partitioners(constant)));
    }
    if (has_6_0_numbers)
        profile.value[VALUE_ALL] = VALUE_ALL_IN_6_0;
    else if (has_kmpc_alloc && !has[ROUTINE_CALLOC])
        profile.value[VALUE_DEFAULT] = VALUE_DEFAULT_IN_5_0;
    return profile;
}

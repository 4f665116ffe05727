#include "harness/subject/profile.h"

#include "harness/base/text.h"
#include "harness/subject/c_constants.h"

#include <stdlib.h>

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

static const char *older_name(enum constant constant)
{
    if (constant == KEY_SYNC_HINT)
        return "omp_atk_threadmodel";
    return constant == VALUE_SERIALIZED ? "omp_atv_sequential" : constant_name(constant);
}

static bool take_constant(const struct c_constants *found, enum constant constant,
                          struct profile *profile, char **error)
{
    const char *name = constant_name(constant);
    const struct c_constant *definition = c_constants_find(found, name);

    if (definition == NULL)
        definition = c_constants_find(found, older_name(constant));
    if (definition != NULL && definition->conflicting)
        return refuse(error, "it gives %s two values; pass it through 'cc -E -dD' first", name);
    if (definition != NULL) {
        profile->value[constant] = definition->value;
        profile->defined[constant] = true;
    }
    return profile->defined[constant] || !constant_is_required(constant) ||
           refuse(error, "it gives no value for %s; is it the omp.h of OpenMP 5.0 or later?", name);
}

bool profile_from_header(char *header, const struct profile *exported, struct profile *profile,
                         char **error)
{
    struct c_constants found;
    bool sound = c_constants_read(header, &found) ||
                 refuse(error, "it defines more than %d constants", C_CONSTANTS_MAX);

    *profile = *exported;
    for (enum constant constant = 0; sound && constant < CONSTANT_COUNT; constant++)
        sound = take_constant(&found, constant, profile, error);
    free(found.items);
    return sound;
}

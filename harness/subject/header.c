/* A subject's numbers, as its omp.h gives them. */
#include "harness/base/text.h"
#include "harness/subject/c_constants.h"
#include "harness/subject/profile.h"

#include <stdlib.h>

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

#include "harness/omp/api.h"

#include "harness/shared/macros.h"

#include <string.h>

static const struct {
    enum spec_level level;
    const char *name;
} levels[] = { { SPEC_5_0, "5.0" }, { SPEC_5_1, "5.1" }, { SPEC_5_2, "5.2" }, { SPEC_6_0, "6.0" } };

const char *spec_level_name(enum spec_level level)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (levels[i].level == level)
            return levels[i].name;
    return "none";
}

bool spec_level_parse(const char *name, enum spec_level *level)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (strcmp(levels[i].name, name) == 0) {
            *level = levels[i].level;
            return true;
        }
    }
    return false;
}

#define AS_NAME(ours, name, ...) #name,
#define AS_SINCE(ours, name, since, ...) since,

const char *constant_name(enum constant constant)
{
    static const char *const names[] = { OMP_CONSTANTS(AS_NAME) };

    return names[constant];
}

const char *routine_name(enum routine routine)
{
    static const char *const names[] = { OMP_ROUTINES(AS_NAME) };

    return names[routine];
}

enum spec_level routine_since(enum routine routine)
{
    static const enum spec_level since[] = { OMP_ROUTINES(AS_SINCE) };

    return since[routine];
}

#include "harness/launch/fault_text.h"

#include "harness/base/memory.h"
#include "harness/base/spelling.h"
#include "harness/shared/fault_syntax.h"
#include "harness/shared/points.h"

#include <inttypes.h>
#include <string.h>

struct strings fault_point_names(void)
{
    struct strings names = { 0 };

    strings_add(&names, "memory");
    for (enum point point = POINT_NONE + 1; point < POINT_COUNT; point++)
        strings_add(&names, point_name(point));
    return names;
}

/* People leave out the family: "hbw" for "memkind/hbw", and "memkind" for all of its points. */
static char *suggest(const char *pattern)
{
    AUTO_FREE char *family = format_string("%s/*", pattern);
    AUTO_FREE char *kind = format_string("memkind/%s", pattern);
    AUTO_STRINGS struct strings names = fault_point_names();
    const char *closest = point_pattern_is_known(family) ? family
                          : point_pattern_is_known(kind) ? kind
                                                         : closest_word(pattern, &names);

    if (closest != NULL)
        return format_string("did you mean '%s'?", closest);
    return xstrdup("the points are malloc, mmap, mlock, numa, numa_available, pool, memkind/KIND, "
                   "available/KIND and gpu/MEMORY");
}

bool fault_parse(const char *text, uint64_t seed, struct fault *fault, char **error)
{
    const enum fault_syntax syntax = fault_read(text, seed, fault);

    if (syntax == FAULT_BAD_WHEN)
        return refuse(error,
                      "cannot tell when to fail from '%.80s': after the colon write always, once, "
                      "N (the Nth call, from 1), N+ (from then on) or P%% (by chance)",
                      text);
    if (syntax == FAULT_UNKNOWN_POINT) {
        const size_t length = strcspn(text, ":");
        AUTO_FREE char *advice = suggest(fault->pattern);

        refuse(error, "unknown fault point '%.*s': %s",
               (int)(length < FAULT_PATTERN_MAX ? length : FAULT_PATTERN_MAX), text, advice);
    }
    return syntax == FAULT_WELL_FORMED;
}

static char *format_chance(const struct fault *fault)
{
    AUTO_FREE char *percent = format_string("%.12f", fault->chance * 100);
    char *end = percent + strlen(percent);

    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';

    return format_string("%s:%.*s%%@%" PRIu64, fault->pattern, (int)(end - percent), percent,
                         fault->seed);
}

char *fault_format(const struct fault *fault)
{
    if (fault->when == FAULT_BY_CHANCE)
        return format_chance(fault);
    return format_string("%s:%" PRIu64 "%s", fault->pattern, fault->call,
                         fault->when == FAULT_FROM_CALL ? "+" : "");
}

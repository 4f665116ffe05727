#include "harness/repro/faults.h"

#include "harness/base/memory.h"
#include "harness/repro/calls.h"
#include "harness/shared/points.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static const char kind_prefix[] = "memkind/";

static bool is_of_memkind(const char *pattern)
{
    return starts_with(pattern, kind_prefix) && point_pattern_is_known(pattern);
}

bool c_can_fail(const char *pattern)
{
    return is_of_memkind(pattern) || point_matches(POINT_MALLOC, pattern) ||
           point_matches(POINT_MMAP, pattern) || point_matches(POINT_MLOCK, pattern);
}

/* The program knows a kind by memkind's name for it. */
static char *sources_of(const char *pattern)
{
    if (!is_of_memkind(pattern))
        return xstrdup(strcmp(pattern, "memory") == 0 ? "*" : pattern);

    char *sources = format_string("memkind_%s", pattern + strlen(kind_prefix));
    for (char *at = sources; *at != '\0'; at++)
        *at = (char)toupper((unsigned char)*at);
    return sources;
}

void c_fail(struct c_writer *writer, const char *pattern, unsigned first, unsigned last)
{
    AUTO_FREE char *sources = sources_of(pattern);

    writer->uses[HELPER_FAIL] = true;
    writer->uses[HELPER_FAIL_MALLOC] |= point_matches(POINT_MALLOC, pattern);
    writer->uses[HELPER_FAIL_MMAP] |= point_matches(POINT_MMAP, pattern);
    writer->uses[HELPER_FAIL_MLOCK] |= point_matches(POINT_MLOCK, pattern);
    c_line(writer, "fail(\"%s\", %u, %s);", sources, first,
           last == UINT_MAX ? "UINT_MAX" : c_format("%u", last).text);
}

void c_heal(struct c_writer *writer)
{
    c_line(writer, "fault.sources = NULL;");
}

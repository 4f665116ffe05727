/* Reading the counts of regions from inside the program. */
#include "harness/observe/regions.h"
#include "harness/shim/attach/reach.h"
#include "harness/shim/core/shim.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Whether the names down to the region end with the path. A name may have slashes of its own. */
static bool ends_with_path(const struct region *region, const char *path, size_t length)
{
    while (region->parent != 0) {
        const size_t own = strlen(region->name);

        if (own > length || memcmp(path + length - own, region->name, own) != 0)
            return false;
        if (own == length)
            return true;
        length -= own + 1;
        if (path[length] != '/')
            return false;
        region = region_at(region, region->parent);
    }
    return false;
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

EXPORTED int ompact_region_read(const char *region, const char *source, struct ompact_usage *usage)
{
    enum column column = COLUMN_TOTAL;
    unsigned depth = 0;
    bool found = false;

    while (source != NULL && column < COLUMN_COUNT && strcmp(source, column_name(column)) != 0)
        column++;
    if (column == COLUMN_COUNT || region == NULL || usage == NULL)
        return fail_with(EINVAL);

    *usage = (struct ompact_usage){ 0 };
    for (const struct region *at = regions_root(); at != NULL;) {
        const bool matches = ends_with_path(at, region, strlen(region));

        if (matches)
            usage_add(usage, &at->counts[column]);
        found = found || matches;
        at = region_next(at, !matches, &depth); /* What lies inside is counted already. */
    }
    if (!found)
        return fail_with(ENOENT);
    return column > COLUMN_NEW || reach_includes_malloc() ? 0 : fail_with(ENOTSUP);
}

static void print_region(FILE *stream, const struct region *region, int indent)
{
    const uint64_t visits = region->visits;

    fprintf(stream, "%*s%s (%" PRIu64 " visit%s)\n", indent, "", region->name, visits,
            visits == 1 ? "" : "s");
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        struct ompact_usage usage = { 0 };

        usage_add(&usage, &region->counts[column]);
        if (column != COLUMN_TOTAL && usage.calls + usage.frees == 0)
            continue;
        fprintf(stream,
                "%*s- %s: %" PRIu64 " calls, %" PRIu64 " failed, %" PRIu64
                " bytes allocated, %" PRIu64 " freed, peak %" PRIu64 ", %" PRIu64
                " unknown frees\n",
                indent + 2, "", column_name(column), usage.calls, usage.failures,
                usage.bytes_allocated, usage.bytes_freed, usage.peak_bytes, usage.unknown_frees);
    }
}

EXPORTED void ompact_region_report(FILE *stream)
{
    const struct region *region = regions_root();
    unsigned depth = 0;

    shim_quiet_begin();
    if (!reach_includes_malloc())
        fputs("ompact: this process's malloc cannot be seen, and is not counted\n", stream);
    while (region != NULL && (region = region_next(region, true, &depth)) != NULL)
        print_region(stream, region, 2 * ((int)depth - 1));
    shim_quiet_end();
}

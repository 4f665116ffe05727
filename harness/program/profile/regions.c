/* The regions of a run: gathered from its processes' trees, added up, and laid out as a table. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/profile/digest.h"

#include <inttypes.h>
#include <string.h>

enum { DEEPEST_INDENTED = 20, NAME_SHOWN_MAX = 200 };

static bool same_text(const char *one, const char *other)
{
    return strcmp(or_unknown(one), or_unknown(other)) == 0;
}

static struct ompact_usage *usage_of(struct region_report *region, const char *name)
{
    for (size_t i = 0; i < region->source_count; i++)
        if (same_text(region->sources[i].source, name))
            return &region->sources[i].usage;

    struct source_report *source = APPEND(region->sources, region->source_count);
    source->source = xstrdup(name);
    return &source->usage;
}

static void add_usage(struct ompact_usage *sum, const struct ompact_usage *more)
{
    sum->calls += more->calls;
    sum->failures += more->failures;
    sum->bytes_allocated += more->bytes_allocated;
    sum->frees += more->frees;
    sum->unknown_frees += more->unknown_frees;
    sum->bytes_freed += more->bytes_freed;
    sum->peak_bytes = more->peak_bytes > sum->peak_bytes ? more->peak_bytes : sum->peak_bytes;
}

/*
 * Finds or inserts the next region of a walk that puts parents first. `previous` is the index that
 * this gave for the one before, or 0.
 */
static size_t place_region(struct run_report *report, size_t previous, uint64_t depth,
                           const char *name)
{
    size_t at = previous;

    while (at > 0 && report->regions[at].depth >= depth)
        at--;
    for (at += depth > 0 && report->region_count > 0;
         at < report->region_count && report->regions[at].depth >= depth; at++)
        if (report->regions[at].depth == depth && same_text(report->regions[at].name, name))
            return at;

    APPEND(report->regions, report->region_count)->name = NULL;
    memmove(&report->regions[at + 1], &report->regions[at],
            (report->region_count - 1 - at) * sizeof(*report->regions));
    report->regions[at] = (struct region_report){ .name = xstrdup(name), .depth = depth };
    return at;
}

static void add_tallies(struct region_report *report, const struct region *region)
{
    report->visits += region->visits;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        struct ompact_usage usage = { 0 };

        usage_add(&usage, &region->counts[column]);
        if (column == COLUMN_TOTAL || usage.calls + usage.frees > 0)
            add_usage(usage_of(report, column_name(column)), &usage);
    }
}

void run_report_add_region_tree(struct run_report *report, const struct region *root)
{
    unsigned depth = 0;
    size_t at = 0;

    for (const struct region *region = root; region; region = region_next(region, true, &depth)) {
        at = place_region(report, at, depth, region->name);
        add_tallies(&report->regions[at], region);
    }
}

void run_report_add_regions(struct run_report *report, const struct run_report *other)
{
    size_t at = 0;

    for (size_t i = 0; i < other->region_count; i++) {
        const struct region_report *region = &other->regions[i];

        at = place_region(report, at, region->depth, region->name);
        report->regions[at].visits += region->visits;
        for (size_t source = 0; source < region->source_count; source++)
            add_usage(usage_of(&report->regions[at], region->sources[source].source),
                      &region->sources[source].usage);
    }
}

static void add_row(struct table *table, const struct region_report *region,
                    const struct source_report *source)
{
    const int indent =
        2 * (int)(region->depth < DEEPEST_INDENTED ? region->depth : DEEPEST_INDENTED);

    strings_printf(&table->cells, "%" PRIu64, source->usage.calls);
    strings_printf(&table->cells, "%" PRIu64, source->usage.failures);
    strings_add(&table->cells, size_text(source->usage.bytes_allocated).text);
    strings_add(&table->cells, size_text(source->usage.bytes_freed).text);
    strings_add(&table->cells, size_text(source->usage.peak_bytes).text);
    strings_add(&table->cells, or_unknown(source->source));
    if (source != region->sources)
        strings_add(&table->cells, "");
    else if (region->depth == 0)
        strings_add(&table->cells, "whole run");
    else
        strings_printf(&table->cells, "%.*s%.*s", indent,
                       ". . . . . . . . . . . . . . . . . . . . ", NAME_SHOWN_MAX,
                       or_unknown(region->name));
}

void section_add_regions(struct section *section, const struct run_report *report)
{
    struct table *table = section_add_table(
        section, report->region_count > 1 ? "By region and source" : "By source", 5,
        (const char *const[]){ "calls", "failed", "allocated", "freed", "peak", "source", "region",
                               NULL });

    table->is_tree = true;
    for (size_t i = 0; i < report->region_count; i++)
        for (size_t source = 0; source < report->regions[i].source_count; source++)
            add_row(table, &report->regions[i], &report->regions[i].sources[source]);
}

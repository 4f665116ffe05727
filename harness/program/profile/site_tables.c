/* The digest's tables of call sites. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/output/layout.h"
#include "harness/program/profile/digest.h"

#include <inttypes.h>
#include <stdlib.h>

/* Which sites a table lists, and what it counts of them. */
struct listing {
    const char *title;
    const char *count_heading; /* NULL for no such column, */
    const char *bytes_heading; /* and then the offset is that of the other. */
    size_t count_offset;
    size_t bytes_offset;
    bool is_detail;
};

struct row {
    const struct site_report *site;
    uint64_t count;
    uint64_t bytes;
};

#define AT(member) offsetof(struct site_report, member)

static const struct listing listings[] = {
    { "Spilled to ordinary memory", NULL, "size", AT(spilled_bytes), AT(spilled_bytes), false },
    { "Fell back from HBW", "calls", "size", AT(fell_back), AT(fell_back_bytes), false },
    { "Returned NULL", "calls", NULL, AT(failed), AT(failed), false },
    { "Met an injected fault", "times", NULL, AT(injected), AT(injected), false },
    { "Never freed", "blocks", "size", AT(leaked), AT(leaked_bytes), false },
    { "All call sites that were followed", "calls", "size", AT(calls), AT(bytes), true },
};

static uint64_t count_at(const struct site_report *site, size_t offset)
{
    return *(const uint64_t *)((const char *)site + offset);
}

static int by_bytes(const void *a, const void *b)
{
    const struct row *first = a;
    const struct row *second = b;

    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    return (first->site > second->site) - (first->site < second->site);
}

static void add_row(struct table *table, const struct listing *listing, const struct row *row)
{
    AUTO_FREE char *place = describe_place(&row->site->location);

    if (listing->count_heading != NULL)
        strings_printf(&table->cells, "%" PRIu64, row->count);
    if (listing->bytes_heading != NULL)
        strings_add(&table->cells, size_text(row->bytes).text);
    strings_add(&table->cells, place);
    strings_add(&table->cells, or_unknown(row->site->request));
    if (listing->is_detail)
        strings_printf(&table->cells, "site/%s", or_unknown(row->site->id));
}

static void add_listing(struct section *section, const struct run_report *report,
                        const struct listing *listing)
{
    AUTO_FREE struct row *rows = NULL;
    size_t row_count = 0;
    const char *headings[6] = { 0 };
    size_t numbers = 0;

    for (size_t i = 0; i < report->site_count; i++) {
        const struct site_report *site = &report->sites[i];

        if (count_at(site, listing->count_offset) > 0)
            *APPEND(rows, row_count) = (struct row){ site, count_at(site, listing->count_offset),
                                                     count_at(site, listing->bytes_offset) };
    }
    if (row_count == 0)
        return;
    qsort(rows, row_count, sizeof(*rows), by_bytes);

    if (listing->count_heading != NULL)
        headings[numbers++] = listing->count_heading;
    if (listing->bytes_heading != NULL)
        headings[numbers++] = listing->bytes_heading;
    headings[numbers] = "where";
    headings[numbers + 1] = "request";
    headings[numbers + 2] = listing->is_detail ? "for --fail" : NULL;

    struct table *table = section_add_table(section, listing->title, numbers, headings);
    table->is_detail = listing->is_detail;
    for (size_t i = 0; i < row_count; i++)
        add_row(table, listing, &rows[i]);
}

void section_add_site_tables(struct section *section, const struct run_report *report)
{
    uint64_t calls = 0;
    uint64_t for_hbw = 0;
    uint64_t leaked = 0;

    for (size_t i = 0; i < report->site_count; i++) {
        calls += report->sites[i].calls;
        for_hbw += report->sites[i].wants_hbw ? report->sites[i].calls : 0;
        leaked += report->sites[i].leaked;
    }
    section->title = xstrdup("Requests");
    section_add_fact(
        section, "calls",
        format_string("%" PRIu64 ", of which %" PRIu64 " asked for HBW by name", calls, for_hbw));
    for (size_t i = 0; i < report->misuses.count; i++)
        section_add_fact(section, "misuse", xstrdup(report->misuses.items[i]));
    if (report->leaks_sought)
        section_add_fact(section, "leaks",
                         format_string("%" PRIu64 " block%s never freed", leaked, plural(leaked)));
    for (size_t i = 0; i < COUNT_OF(listings); i++)
        add_listing(section, report, &listings[i]);
}

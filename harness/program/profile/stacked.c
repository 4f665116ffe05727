/* One HBW node's use over time, stacked by call site. */
#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/output/string_set.h"
#include "harness/program/profile/chart.h"
#include "harness/program/profile/digest.h"
#include "harness/program/profile/history.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* The highest sites have a band each, and the last band is for the rest. */
enum { NAMED_BANDS = 8, BANDS, COLUMNS = 448 };

/* The holders of one place, over all processes. */
struct site {
    bool is_chosen; /* It is to get a band. */
    uint64_t held;
    uint64_t peak;
};

struct sites {
    struct names names;
    struct site *items; /* By the number of the name. */
    size_t count;
    size_t *of_holder;
    size_t of_band[NAMED_BANDS];
    size_t band_count; /* Of the named. */
};

/* The fullest state in its stretch of time, so that no peak is lost. */
struct slice {
    uint64_t in_use;
    uint64_t bands[BANDS];
};

static void name_sites(struct sites *sites, const struct memory_report *memory)
{
    sites->items = xcalloc(memory->holder_count + 1, sizeof(*sites->items));
    sites->of_holder = xcalloc(memory->holder_count + 1, sizeof(*sites->of_holder));
    for (size_t i = 0; i < memory->holder_count; i++) {
        AUTO_FREE char *place = describe_place(&memory->holders[i].location);
        struct site *site = &sites->items[sites->of_holder[i] = names_add(&sites->names, place)];

        site->peak = MAX(site->peak, memory->holders[i].peak);
    }
    sites->count = sites->names.list.count;
}

static void apply(struct sites *sites, uint64_t held[], const struct moment_report *moment)
{
    for (size_t i = 0; i < moment->change_count; i++) {
        const struct change_report *change = &moment->changes[i];

        sites->items[sites->of_holder[change->holder]].held += change->held - held[change->holder];
        held[change->holder] = change->held;
    }
    for (size_t i = 0; i < moment->change_count; i++) {
        struct site *site = &sites->items[sites->of_holder[moment->changes[i].holder]];

        site->peak = MAX(site->peak, site->held);
    }
}

static size_t highest_unchosen(const struct sites *sites)
{
    size_t best = SIZE_MAX;

    for (size_t i = 0; i < sites->count; i++) {
        if (!sites->items[i].is_chosen &&
            (best == SIZE_MAX || sites->items[i].peak > sites->items[best].peak))
            best = i;
    }
    return best;
}

/* The earliest lies lowest, so that what lasts is not lifted by what comes and goes. */
static void choose_bands(struct sites *sites, const struct history *history, size_t holder_count)
{
    AUTO_FREE uint64_t *held = xcalloc(holder_count + 1, sizeof(*held));

    for (size_t i = 0; i < history->count; i++)
        apply(sites, held, &history->moments[i]);
    for (size_t i = 0; i < sites->count; i++) {
        sites->items[i].held = 0;
        if (i < NAMED_BANDS)
            sites->items[highest_unchosen(sites)].is_chosen = true;
    }
    for (size_t i = 0; i < history->count; i++) {
        for (size_t change = 0; change < history->moments[i].change_count; change++) {
            const size_t site = sites->of_holder[history->moments[i].changes[change].holder];

            if (sites->items[site].is_chosen)
                sites->of_band[sites->band_count++] = site;
            sites->items[site].is_chosen = false;
        }
    }
}

static struct slice column_of(const struct sites *sites, uint64_t in_use)
{
    struct slice column = { .in_use = in_use };
    uint64_t named = 0;

    for (size_t band = 0; band < sites->band_count; band++)
        named += column.bands[band] = sites->items[sites->of_band[band]].held;
    column.bands[NAMED_BANDS] = MAX(in_use, named) - named;
    return column;
}

static void fill_columns(struct slice columns[], struct sites *sites, const struct history *history,
                         size_t holder_count, double seconds)
{
    AUTO_FREE uint64_t *held = xcalloc(holder_count + 1, sizeof(*held));
    struct slice now = { 0 };
    size_t next = 0;

    for (size_t i = 0; i < COLUMNS; i++) {
        const double end = seconds * 1e9 * (double)(i + 1) / COLUMNS;

        columns[i] = now;
        for (; next < history->count &&
               (i + 1 == COLUMNS || (double)history->moments[next].nanoseconds < end);
             next++) {
            apply(sites, held, &history->moments[next]);
            now = column_of(sites, history->moments[next].in_use);
            if (now.in_use >= columns[i].in_use)
                columns[i] = now;
        }
    }
}

static double x_of_column(const struct chart *chart, size_t column)
{
    return chart_x(chart, chart->seconds * (double)column / COLUMNS);
}

static double top_of(const struct slice *column, size_t band)
{
    double top = 0;

    for (size_t i = 0; i <= band; i++)
        top += (double)column->bands[i];
    return top;
}

/* From the axis up. The lower bands are painted over it afterwards. */
static void add_band(const struct chart *chart, const struct slice columns[], size_t band)
{
    text_printf(chart->out, "<path class=\"band site-%zu\" d=\"M%d %d", band, CHART_LEFT,
                CHART_BOTTOM);
    for (size_t i = 0; i < COLUMNS; i++) {
        if (top_of(&columns[i], band) != (i > 0 ? top_of(&columns[i - 1], band) : 0))
            text_printf(chart->out, "H%.1fV%.1f", x_of_column(chart, i),
                        chart_y(chart, top_of(&columns[i], band)));
    }
    text_printf(chart->out, "H%dV%dZ\"/>\n", CHART_RIGHT, CHART_BOTTOM);
}

static const char *name_of_band(const struct sites *sites, size_t band)
{
    return band < NAMED_BANDS ? sites->names.list.items[sites->of_band[band]] : "all the rest";
}

static void add_readings(const struct chart *chart, const struct slice columns[],
                         const struct sites *sites)
{
    for (size_t first = 0, end = 0; first < COLUMNS; first = end) {
        const struct slice *column = &columns[first];
        AUTO_TEXT struct text text = { 0 };

        while (end < COLUMNS && memcmp(&columns[end], column, sizeof(*column)) == 0)
            end++;
        text_printf(&text, "%.4f s: %s in use", chart->seconds * (double)first / COLUMNS,
                    size_text(column->in_use).text);
        for (size_t band = 0; band < BANDS; band++) {
            if (column->bands[band] > 0)
                text_printf(&text, "\n%s: %s", name_of_band(sites, band),
                            size_text(column->bands[band]).text);
        }
        chart_add_reading(chart, "strip", x_of_column(chart, first), x_of_column(chart, end),
                          text.bytes);
    }
}

static void add_marks(const struct chart *chart, const struct node_report *node,
                      const struct memory_report *memory)
{
    const struct what_if_report *what_if = node->what_if;
    const struct exhaustion_report *exhaustion =
        what_if != NULL ? what_if->exhaustion : node->exhaustion;

    if (exhaustion != NULL && (exhaustion->node == memory->number || node->memory_count == 1))
        chart_mark_time(chart, what_if != NULL ? "would run out" : "ran out", exhaustion->seconds);
    if (what_if != NULL)
        chart_mark_level(chart, "with", what_if->capacity);
    else
        chart_mark_level(chart, "capacity", memory->capacity);
}

static void add_legend(struct text *out, const struct sites *sites, const uint64_t peaks[])
{
    text_add(out, "<figcaption class=\"legend\">");
    for (size_t band = 0; band < BANDS; band++) {
        if (peaks[band] == 0)
            continue;
        text_printf(out, "<span><i class=\"band site-%zu\"></i>", band);
        text_add_markup(out, name_of_band(sites, band));
        text_printf(out, " (peak %s)</span>", size_text(peaks[band]).text);
    }
    text_add(out, "</figcaption>");
}

void run_report_write_stacked(struct text *out, const struct node_report *node,
                              const struct memory_report *memory)
{
    AUTO_HISTORY struct history history = { 0 };
    AUTO_FREE struct slice *columns = xcalloc(COLUMNS, sizeof(*columns));
    AUTO_FREE char *description =
        format_string("Use of HBW node %" PRIu64 " over time by call site, with a peak of %s",
                      memory->number, size_text(memory->peak).text);
    struct sites sites = { 0 };
    uint64_t peaks[BANDS] = { 0 };

    if (!history_read(&history, memory, NULL) || history.count == 0)
        return;

    const struct chart chart =
        chart_begin(out, description, node->seconds, memory->peak,
                    node->what_if != NULL ? node->what_if->capacity : memory->capacity);
    name_sites(&sites, memory);
    choose_bands(&sites, &history, memory->holder_count);
    fill_columns(columns, &sites, &history, memory->holder_count, chart.seconds);
    for (size_t band = 0; band < sites.band_count; band++)
        peaks[band] = sites.items[sites.of_band[band]].peak;
    for (size_t i = 0; i < COLUMNS; i++)
        peaks[NAMED_BANDS] = MAX(peaks[NAMED_BANDS], columns[i].bands[NAMED_BANDS]);

    for (size_t band = BANDS; band-- > 0;) {
        if (peaks[band] > 0)
            add_band(&chart, columns, band);
    }
    add_marks(&chart, node, memory);
    add_readings(&chart, columns, &sites);
    text_add(out, "</svg>\n");
    add_legend(out, &sites, peaks);
    text_add(out, "</figure>\n");
    names_free(&sites.names);
    free(sites.items);
    free(sites.of_holder);
}

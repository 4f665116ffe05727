#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/program/profile/digest.h"

#include <string.h>

enum { ROWS_SHOWN = 10, TREE_ROWS_SHOWN = 100, WIDEST_PADDED = 60 };

static void add_line(struct text *out, const struct table *table, char *const cells[],
                     const size_t widths[])
{
    size_t columns = table->headings.count;

    while (columns > 1 && *cells[columns - 1] == '\0')
        columns--;
    text_add(out, "  ");
    for (size_t column = 0; column < columns; column++) {
        AUTO_FREE char *cell = printable_name(cells[column]);
        int width = (int)widths[column];

        if (column >= table->number_columns)
            width = column + 1 < columns ? -width : 0;
        text_printf(out, "  %*s", width, cell);
    }
    text_add(out, "\n");
}

static void add_table(struct text *out, const struct table *table, bool verbose)
{
    size_t columns = table->headings.count;
    size_t rows = table->cells.count / columns;
    size_t most = table->is_tree ? TREE_ROWS_SHOWN : ROWS_SHOWN;
    size_t shown = verbose || rows <= most + 1 ? rows : most;

    if (rows == 0 || (table->is_detail && !verbose))
        return;

    AUTO_FREE size_t *widths = xcalloc(columns, sizeof(*widths));
    for (size_t i = 0; i < (shown + 1) * columns; i++) {
        size_t width =
            strlen(i < columns ? table->headings.items[i] : table->cells.items[i - columns]);

        if (width > widths[i % columns])
            widths[i % columns] = width < WIDEST_PADDED ? width : WIDEST_PADDED;
    }
    text_printf(out, "  %s:\n", table->title);
    add_line(out, table, table->headings.items, widths);
    for (size_t row = 0; row < shown; row++)
        add_line(out, table, &table->cells.items[row * columns], widths);
    if (shown < rows)
        text_printf(out, "    and %zu more (--verbose shows all)\n", rows - shown);
}

static void add_section(struct text *out, const struct section *section, struct style style)
{
    if (section->is_detail && !style.verbose)
        return;
    text_add(out, "\n");
    layout_coloured(out, style.colour, COLOUR_BOLD, section->title);
    text_add(out, "\n");
    for (size_t i = 0; i < section->fact_count; i++) {
        const struct fact *fact = &section->facts[i];

        if (fact->is_code)
            layout_verbatim(out, fact->label, fact->text, SIZE_MAX);
        else
            layout_field(out, fact->label, fact->text);
    }
    for (size_t i = 0; i < section->table_count; i++)
        add_table(out, &section->tables[i], style.verbose);
}

void digest_write_text(struct text *out, const struct digest *digest, struct style style)
{
    text_add(out, "ompact: ");
    layout_coloured(out, style.colour, digest->is_trouble ? COLOUR_RED : COLOUR_BOLD,
                    digest->headline);
    text_add(out, "\n");
    for (size_t i = 0; i < digest->report->warnings.count; i++)
        layout_field(out, "warning", digest->report->warnings.items[i]);
    for (size_t i = 0; i < digest->section_count; i++)
        add_section(out, &digest->sections[i], style);
}

/* One page that needs nothing else: no script, no font and no request. */
#include "harness/base/embed.h"
#include "harness/base/escape.h"
#include "harness/program/profile/digest.h"

EMBED_TEXT(common_page_style, "harness/report/html/page.css");
EMBED_TEXT(run_page_style, "harness/program/profile/page.css");

static void add_element(struct text *out, const char *tag, const char *class, const char *content)
{
    text_printf(out, "<%s", tag);
    if (class != NULL)
        text_printf(out, " class=\"%s\"", class);
    text_add(out, ">");
    text_add_markup(out, content);
    text_printf(out, "</%s>", tag);
}

static void add_row(struct text *out, const struct table *table, const char *tag,
                    char *const cells[])
{
    text_add(out, "<tr>");
    for (size_t column = 0; column < table->headings.count; column++)
        add_element(out, tag, column < table->number_columns ? "number" : NULL, cells[column]);
    text_add(out, "</tr>\n");
}

static void add_table(struct text *out, const struct table *table)
{
    if (table->cells.count == 0)
        return;
    text_printf(out, "<details%s>", table->is_detail ? "" : " open");
    add_element(out, "summary", NULL, table->title);
    text_add(out, "<div class=\"rows\" tabindex=\"0\"><table><thead>");
    add_row(out, table, "th", table->headings.items);
    text_add(out, "</thead><tbody>\n");
    for (size_t at = 0; at < table->cells.count; at += table->headings.count)
        add_row(out, table, "td", &table->cells.items[at]);
    text_add(out, "</tbody></table></div></details>\n");
}

static void add_section(struct text *out, const struct section *section)
{
    add_element(out, "h2", NULL, section->title);
    text_add(out, "\n<article>\n");
    if (section->memory != NULL)
        run_report_write_stacked(out, section->node, section->memory);
    else if (section->node != NULL)
        run_report_write_timeline(out, section->node);
    text_add(out, "<dl>\n");
    for (size_t i = 0; i < section->fact_count; i++) {
        add_element(out, "dt", NULL, section->facts[i].label);
        add_element(out, "dd", section->facts[i].is_code ? "code" : NULL, section->facts[i].text);
        text_add(out, "\n");
    }
    text_add(out, "</dl>\n");
    for (size_t i = 0; i < section->table_count; i++)
        add_table(out, &section->tables[i]);
    text_add(out, "</article>\n");
}

void digest_write_html(struct text *out, const struct digest *digest)
{
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<link rel=\"icon\" href=\"data:,\">\n<title>ompact run: ");
    text_add_markup(out, or_unknown(digest->report->program));
    text_printf(out, "</title>\n<style>\n%s%s</style>\n</head>\n<body class=\"run\">\n<header>\n",
                common_page_style, run_page_style);
    add_element(out, "p", "quiet", "ompact run");
    add_element(out, "h1", NULL, digest->headline);
    for (size_t i = 0; i < digest->report->warnings.count; i++)
        add_element(out, "p", "warning", digest->report->warnings.items[i]);
    text_add(out, "\n</header>\n<main>\n");
    for (size_t i = 0; i < digest->section_count; i++)
        add_section(out, &digest->sections[i]);
    text_add(out, "</main>\n</body>\n</html>\n");
}

#include "harness/output/layout.h"

#include "harness/base/escape.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LABEL_WIDTH = 9, VALUE_WIDTH = 88 };

bool colour_suits(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");

    return isatty(descriptor) && (refusal == NULL || *refusal == '\0') &&
           (terminal == NULL || strcmp(terminal, "dumb") != 0);
}

void layout_coloured(struct text *out, bool enabled, enum colour colour, const char *string)
{
    if (enabled)
        text_printf(out, "\033[%dm", (int)colour);
    layout_name(out, string);
    if (enabled)
        text_add(out, "\033[0m");
}

void layout_name(struct text *out, const char *name)
{
    const size_t start = out->length;

    text_add_printable(out, name);
    for (size_t i = start; i < out->length; i++)
        if (out->bytes[i] == '\n' || out->bytes[i] == '\t')
            out->bytes[i] = ' ';
}

char *printable_name(const char *name)
{
    struct text text = { 0 };

    layout_name(&text, name);
    return text_take(&text);
}

static void add_line(struct text *out, const char **label, const char *line, size_t length)
{
    if (length > 0 || **label != '\0')
        text_printf(out, "  %-*s ", LABEL_WIDTH, *label);
    text_add_bytes(out, line, length);
    text_add(out, "\n");
    *label = "";
}

/* A word that is longer than a line, such as a path, stays whole. */
static size_t fitting_length(const char *line)
{
    size_t length = 0;

    for (size_t at = 0;; at++) {
        const bool last = line[at] == '\0' || line[at] == '\n';

        if (!last && line[at] != ' ')
            continue;
        if (at > VALUE_WIDTH && length > 0)
            return length;
        if (last)
            return at;
        length = at;
    }
}

void layout_field(struct text *out, const char *label, const char *value)
{
    AUTO_FREE char *clean = printable(or_empty(value));

    for (const char *line = clean; *line != '\0';) {
        const size_t length = fitting_length(line);

        add_line(out, &label, line, length);
        line += length + (line[length] != '\0');
    }
}

void layout_printf(struct text *out, const char *label, const char *format, ...)
{
    AUTO_TEXT struct text value = { 0 };

    TEXT_ADD_ARGUMENTS(&value, format);
    layout_field(out, label, value.bytes);
}

void layout_verbatim(struct text *out, const char *label, const char *value, size_t most)
{
    AUTO_FREE char *clean = printable(value ? value + strspn(value, "\n") : "");
    size_t left = 0;

    for (const char *at = clean; *at != '\0'; at++)
        left += *at == '\n' || at[1] == '\0';
    const size_t all = left;

    for (const char *line = clean; left > 0; left--) {
        const size_t length = strcspn(line, "\n");

        if (all - left < most / 2 || left <= most - most / 2)
            add_line(out, &label, line, length);
        else if (all - left == most / 2)
            add_line(out, &label, "...", strlen("..."));
        line += length + 1;
    }
}

void layout_list(struct text *out, const struct strings *items, size_t most)
{
    const size_t named = items->count - 1 > most ? most : items->count;

    for (size_t i = 0; i < named && i < items->count; i++)
        text_printf(out, "%s%s", i ? ", " : "", items->items[i]);
    if (named < items->count)
        text_printf(out, " and %zu more", items->count - named);
}

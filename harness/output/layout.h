/* Labelled, wrapped lines for people to read. Whatever goes in comes out printable. */
#ifndef HARNESS_OUTPUT_LAYOUT_H
#define HARNESS_OUTPUT_LAYOUT_H

#include "harness/base/text.h"

enum colour { COLOUR_BOLD = 1, COLOUR_RED = 31, COLOUR_GREEN = 32, COLOUR_YELLOW = 33 };

/* Only the text format has a use for it. */
struct style {
    bool verbose;
    bool colour;
    bool brief;
};

/* A terminal that has colours, and no NO_COLOR. */
bool colour_suits(int descriptor);

void layout_coloured(struct text *out, bool enabled, enum colour colour, const char *string);

/* A name on one line, whatever it holds; and the same as a string that the caller frees. */
void layout_name(struct text *out, const char *name);
char *printable_name(const char *name);

/* "  label     value", wrapped. Each adds nothing for a value that is NULL or empty. */
void layout_field(struct text *out, const char *label, const char *value);
PRINTF_LIKE(3, 4) void layout_printf(struct text *out, const char *label, const char *format, ...);

/* The same with lines as they are, for commands and code. Past `most`, the middle is cut. */
void layout_verbatim(struct text *out, const char *label, const char *value, size_t most);

/* "a, b and 3 more", naming at most `most`. */
void layout_list(struct text *out, const struct strings *items, size_t most);

/* The ending for so many of a noun. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif

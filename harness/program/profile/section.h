/* One section of a digest: facts and tables. */
#ifndef HARNESS_PROGRAM_PROFILE_SECTION_H
#define HARNESS_PROGRAM_PROFILE_SECTION_H

#include "harness/program/profile/model.h"

struct fact {
    const char *label;
    char *text;
    bool is_code; /* Its lines are to be kept as they are. */
};

/* The first columns hold numbers, and the rest words. */
struct table {
    char *title;
    struct strings headings;
    size_t number_columns;
    struct strings cells; /* Row after row. */
    bool is_tree;         /* Its first rows are not its greatest, so the short text keeps more. */
    bool is_detail;       /* Left out of the short text. */
};

struct section {
    char *title;
    const struct node_report *node; /* That it is about, or NULL. */
    struct fact *facts;
    size_t fact_count;
    struct table *tables;
    size_t table_count;
};

/* Both take over the string. */
void section_add_fact(struct section *section, const char *label, char *text);
struct table *section_add_table(struct section *section, char *title, size_t number_columns,
                                const char *const headings[]);
void section_add_site_tables(struct section *section, const struct run_report *report);

/* With its caller, which is all that tells apart the users of one helper function. Free it. */
char *describe_place(const char *where, const char *caller);

static inline const char *or_unknown(const char *text)
{
    return text != NULL ? text : "?";
}

#endif

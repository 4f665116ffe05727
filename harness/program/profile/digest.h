/* A report put into words and tables, for the text and the HTML page to lay out. */
#ifndef HARNESS_PROGRAM_PROFILE_DIGEST_H
#define HARNESS_PROGRAM_PROFILE_DIGEST_H

#include "harness/output/layout.h"
#include "harness/program/profile/model.h"

struct fact {
    const char *label;
    char *text;
    bool is_code; /* Its lines are to be kept as they are. */
};

/* The first columns hold numbers, and the rest words. */
struct table {
    const char *title;
    struct strings headings;
    size_t number_columns;
    struct strings cells; /* Row after row. */
    bool is_tree;         /* Its first rows are not its greatest, so the short text keeps more. */
    bool is_detail;       /* Left out of the short text. */
};

struct section {
    char *title;
    const struct node_report *node;     /* If set, the page draws its timeline, */
    const struct memory_report *memory; /* or the call sites on this memory of it. */
    bool is_detail;                     /* Left out of the short text. */
    struct fact *facts;
    size_t fact_count;
    struct table *tables;
    size_t table_count;
};

/* Takes over the text. */
void section_add_fact(struct section *section, const char *label, char *text);
void section_add_code(struct section *section, const char *label, char *text);
void section_add_stack(struct section *section, const char *label, const struct strings *stack);

struct table *section_add_table(struct section *section, const char *title, size_t number_columns,
                                const char *const headings[]);
void section_add_site_tables(struct section *section, const struct run_report *report);
void section_add_regions(struct section *section, const struct run_report *report);

/* With its caller, which is all that tells apart the users of one helper function. Free it. */
char *describe_place(const struct location *location);

static inline const char *or_unknown(const char *text)
{
    return text != NULL ? text : "?";
}

struct digest {
    const struct run_report *report;
    char *headline;
    bool is_trouble;
    bool is_answer; /* The headline is about another size of HBW. */
    struct section *sections;
    size_t section_count;
};

void digest_add_node(struct digest *digest, const struct node_report *node);

/* " at solver.c:12", " in the program's stack", or nothing if the place is unknown. */
void add_place_of_exhaustion(struct text *out, const struct exhaustion_report *exhaustion);

/* It points into the report. */
struct digest digest_of(const struct run_report *report);
void digest_free(struct digest *digest);

void digest_write_text(struct text *out, const struct digest *digest, struct style style);
void digest_write_html(struct text *out, const struct digest *digest);

/* The page's charts of HBW use over time, as SVG with a legend. */
void run_report_write_timeline(struct text *out, const struct node_report *node);
void run_report_write_stacked(struct text *out, const struct node_report *node,
                              const struct memory_report *memory);

#endif

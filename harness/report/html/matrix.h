#ifndef HARNESS_REPORT_HTML_MATRIX_H
#define HARNESS_REPORT_HTML_MATRIX_H

#include "harness/report/tally.h"

/* Rules by subjects. It points into the results, and must not outlive them. */
struct matrix {
    const struct results *results;
    struct tally *tallies; /* One per subject, as are the labels. */
    struct strings labels; /* Short names, for the heads of the columns. */
    struct names rows;     /* Rule ids: the catalogue's in its order, then any others. */
};

struct matrix matrix_of(const struct results *results);
void matrix_free(struct matrix *matrix);

/* Adds the table. It reads without a script; the buttons in its cells need page.js. */
void matrix_add(struct text *out, const struct matrix *matrix);

/* The class that page.css colours an outcome by. */
const char *outcome_class(enum outcome outcome);

/* Adds markup, then foreign text, then markup. */
void add_between(struct text *out, const char *before, const char *string, const char *after);

/* Adds the evidence as JSON for page.js, safe inside a script element. */
void matrix_add_data(struct text *out, const struct matrix *matrix);

#endif

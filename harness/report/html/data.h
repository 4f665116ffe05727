#ifndef HARNESS_REPORT_HTML_DATA_H
#define HARNESS_REPORT_HTML_DATA_H

#include "harness/output/string_set.h"
#include "harness/report/results.h"

/* The evidence as JSON for page.js, safe inside a script element. `rows` has the rules' ids. */
void page_add_data(struct text *out, const struct results *results, const struct names *rows);

#endif

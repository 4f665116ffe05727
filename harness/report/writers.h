/* The formats. A writer adds one whole, valid document to `out`, whatever the results hold. */
#ifndef HARNESS_REPORT_WRITERS_H
#define HARNESS_REPORT_WRITERS_H

#include "harness/output/layout.h"
#include "harness/report/results.h"

typedef void results_writer(struct text *out, const struct results *results, struct style style);

results_writer write_text;
results_writer write_json;
results_writer write_tap;
results_writer write_junit;
results_writer write_html;

#endif

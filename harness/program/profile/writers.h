/* A run's report for people. */
#ifndef HARNESS_PROGRAM_PROFILE_WRITERS_H
#define HARNESS_PROGRAM_PROFILE_WRITERS_H

#include "harness/output/layout.h"
#include "harness/program/profile/model.h"

void run_report_write_text(struct text *out, const struct run_report *report, struct style style);
void run_report_write_html(struct text *out, const struct run_report *report);

/* The page's chart of HBW use over time, as SVG with a legend. */
void run_report_write_timeline(struct text *out, const struct node_report *node);

#endif

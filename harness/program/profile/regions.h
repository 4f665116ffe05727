/* The regions in a run's report. Those at the same place in several processes are added up. */
#ifndef HARNESS_PROGRAM_PROFILE_REGIONS_H
#define HARNESS_PROGRAM_PROFILE_REGIONS_H

#include "harness/program/profile/section.h"

struct region;

void run_report_add_region_tree(struct run_report *report, const struct region *root);
void run_report_add_regions(struct run_report *report, const struct run_report *other);
void section_add_regions(struct section *section, const struct run_report *report);

#endif

/* Where the report of a run goes. */
#ifndef HARNESS_PROGRAM_PROFILE_DELIVER_H
#define HARNESS_PROGRAM_PROFILE_DELIVER_H

#include "harness/output/delivery.h"
#include "harness/program/profile/model.h"

/* Before the run: exits if a format is unknown or a file unwritable. A rank gets its own files. */
void run_report_prepare(struct destinations *to, int rank);

/* To the files, or else to `descriptor`. False if something could not be written. */
bool run_report_deliver(const struct destinations *to, const struct run_report *report,
                        int descriptor);

/* `ompact report`, for the reports of runs. */
enum exit_status run_report_merge(const struct strings *paths, struct destinations *to);

#endif

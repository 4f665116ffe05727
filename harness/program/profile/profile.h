/* `ompact run`: runs a program, and delivers a report on it. */
#ifndef HARNESS_PROGRAM_PROFILE_PROFILE_H
#define HARNESS_PROGRAM_PROFILE_PROFILE_H

#include "harness/output/delivery.h"
#include "harness/program/execution.h"
#include "harness/program/profile/model.h"

/* With `measures`, a run that was cut short is repeated. Returns the status to exit with. */
int profile_program(const struct run_plan *plan, bool measures, const struct destinations *to);

/* Reads the record, once the program has ended. */
struct run_report run_report_gather(const struct execution *execution);

/* Before the run: exits if a format is unknown or a file unwritable. A rank gets its own files. */
void run_report_prepare(struct destinations *to, int rank);

/* To the files, or else to `descriptor`. False if something could not be written. */
bool run_report_deliver(const struct destinations *to, const struct run_report *report,
                        int descriptor);

/* `ompact report`, for the reports of runs. `hbw` is a size to answer for, or NO_COUNT. */
enum exit_status run_report_merge(const struct strings *paths, uint64_t hbw,
                                  struct destinations *to);

#endif

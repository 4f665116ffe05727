/* Where the report of a run goes. */
#ifndef HARNESS_CLI_RUN_OUTPUTS_H
#define HARNESS_CLI_RUN_OUTPUTS_H

#include "harness/cli/outputs.h"
#include "harness/program/profile/model.h"

/* Before the run: exits if a format is unknown or a file unwritable. A rank gets files of its own.
 */
void run_outputs_prepare(struct outputs *outputs, int rank);

/* To the files, or else to `descriptor`. False if something could not be written. */
bool run_outputs_deliver(struct outputs *outputs, const struct run_report *report, int descriptor);

/* `ompact report`, for the reports of runs. */
enum exit_status run_outputs_merge(const struct strings *paths, struct outputs *outputs);

#endif

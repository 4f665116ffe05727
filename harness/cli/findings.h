/* What replay, sweep and fuzz have in common: they turn findings into results. */
#ifndef HARNESS_CLI_FINDINGS_H
#define HARNESS_CLI_FINDINGS_H

#include "harness/cli/judging.h"
#include "harness/cli/outputs.h"
#include "harness/scenario/search/triage.h"

#define SCENARIO_SUFFIX ".scenario"

/* The rule that a scenario's pass or skip is filed under. */
const struct rule *findings_rule_of_passes(bool with_faults);

/* Adds "ompact replay SUBJECT --text '...'", which needs no file. */
void findings_add_replay(struct text *replay, const struct judging *judging,
                         const struct subject *subject, const struct scenario *scenario);

/*
 * Adds a failure for each cause, named BATCH/RULE@SETTING. With a folder, each scenario and its
 * C program are saved there too.
 */
void findings_report(const struct triage *triage, const struct judging *judging, const char *folder,
                     struct results *results, struct subject_results *entry);

/* Exits, before the work, if findings could not be saved there. NULL is fine. */
void findings_prepare_folder(const char *folder);

typedef void subject_judge(const struct target *target, struct results *results,
                           struct subject_results *entry, void *context);

/* Runs a whole command: opens the subjects, has each judged, and delivers the results. */
enum exit_status findings_judge(const char *command, const struct strings *names,
                                const struct judging *judging, struct outputs *outputs,
                                subject_judge *judge, void *context);

#endif

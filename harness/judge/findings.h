/* What replay, sweep and fuzz have in common: they turn findings into results. */
#ifndef HARNESS_JUDGE_FINDINGS_H
#define HARNESS_JUDGE_FINDINGS_H

#include "harness/judge/judge.h"
#include "harness/scenario/search/triage.h"

/* With no finding yet. */
struct triage findings_begin(const struct subject_run *run);

/* "ompact replay SUBJECT --text '...'", which needs no file. The caller frees it. */
char *findings_replay_command(const struct subject_run *run, const struct scenario *scenario);

/*
 * Adds a failure for each cause, named BATCH/RULE@SETTING. With a folder, each scenario and its
 * C program are saved there too.
 */
void findings_report(const struct subject_run *run, const struct triage *triage,
                     const char *folder);

#endif

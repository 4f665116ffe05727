/* The driver of the commands that judge subjects. */
#ifndef HARNESS_JUDGE_JUDGING_H
#define HARNESS_JUDGE_JUDGING_H

#include "harness/report/deliver.h"
#include "harness/runner/probe.h"

/* What all of them are told on the command line. */
struct judging {
    struct strings subjects; /* None means all on the machine. */
    struct runner_options runner;
    struct probe_options probe;
    uint64_t seed;
    struct shard shard;
    struct outputs outputs;
    bool gdb; /* Stop judging at the first failure, and show it in the debugger. */
};

enum { USUAL_SEED = 1 };

/* One subject that is being judged, and where its results go. */
struct subject_run {
    const struct judging *judging;
    struct runner *runner;
    const struct subject *subject;
    struct results *results;
    struct subject_results *entry;
};

typedef void subject_judge(const struct subject_run *run, void *context);

/* Opens the subjects, has each judged, and delivers the results. Bad input exits. */
enum exit_status judging_run(struct judging *judging, const char *command, subject_judge *judge,
                             void *context);

/* Prepares the outputs, and gives results that have no subject yet. */
struct results judging_begin(struct judging *judging, const char *command);

/* Adds "ompact COMMAND SUBJECT" and the options that a replay needs too. */
void judging_add_replay(struct text *replay, const struct subject_run *run, const char *command);

void judging_free(struct judging *judging);

#endif

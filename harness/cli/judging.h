/* What the commands that judge subjects have in common. */
#ifndef HARNESS_CLI_JUDGING_H
#define HARNESS_CLI_JUDGING_H

#include "harness/cli/command.h"
#include "harness/report/results.h"
#include "harness/runner/probe.h"

struct judging {
    struct runner_options runner;
    struct probe_options probe;
    uint64_t seed;
    struct shard shard;
};

#define JUDGING_DEFAULTS ((struct judging){ .seed = 1 })

/* --jobs, --timeout, --seed, --shard, --valgrind, --spec, --header: for a struct judging. */
extern const struct command_option judging_options[];

/* Whether this shard does the piece of work with that number. */
bool judging_includes(const struct judging *judging, size_t index);

/*
 * Probes the named subjects, or with no name all on the machine; bad input exits. Each gets its
 * entry in the results. Returns as many subjects: skip those whose entry says `unjudged`.
 */
struct subject *judging_open(const struct judging *judging, struct runner *runner,
                             const struct strings *names, struct results *results);
void judging_close(struct subject *subjects, size_t count);

/* Adds "ompact COMMAND SUBJECT" and the options that a replay needs too. */
void judging_add_replay(struct text *replay, const struct judging *judging, const char *command,
                        const struct subject *subject);

#endif

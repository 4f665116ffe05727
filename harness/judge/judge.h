/* The commands that judge, as functions. Each returns its exit status, and exits on bad input. */
#ifndef HARNESS_JUDGE_JUDGE_H
#define HARNESS_JUDGE_JUDGE_H

#include "harness/judge/judging.h"
#include "harness/judge/selection.h"
#include "harness/topology/choice.h"

#define SCENARIO_SUFFIX ".scenario"

struct check_options {
    struct selection selection;
    struct strings compilers;
    unsigned repeat;
    bool list;
    bool exhaust_hbw;
    bool thorough;
};

enum exit_status judge_check(struct judging *judging, const struct check_options *options);

struct replay_options {
    const char *path; /* Of a scenario or a folder of them, unless there is `text`. */
    const char *text;
    bool emit_c;
    unsigned repeat; /* 0: as often as suits the scenario. */
};

enum exit_status judge_replay(struct judging *judging, const struct replay_options *options);

struct sweep_options {
    struct selection selection;
    struct strings workload_files;
    const char *save;
    bool list;

    /* For a program. */
    bool every_call;
    bool with_malloc;
    struct machine_choice machine;
};

enum exit_status judge_sweep(struct judging *judging, const struct sweep_options *options);

/* At most one subject is named, to be put in front of the program's own runtime. */
enum exit_status judge_program(struct judging *judging, const struct sweep_options *options,
                               char **program);

struct fuzz_options {
    double seconds;     /* 0 if not given, */
    unsigned scenarios; /* as is this. */
    const char *save;
    bool first;
};

enum exit_status judge_fuzz(struct judging *judging, const struct fuzz_options *options);

/* For check --thorough: these add the whole sweep, and that many scenarios, to a run. */
void judge_add_sweep(const struct subject_run *run);
void judge_add_fuzz(const struct subject_run *run, unsigned scenarios);

/* Prints the rules that the words ask for, with their cases. With no word, all of them. */
enum exit_status list_rules(const struct strings *words, bool as_json, bool verbose);

/* For --export. */
standalone_program judge_standalone_program;

#endif

/* ompact sweep -- PROGRAM */
#ifndef HARNESS_CLI_SWEEP_PROGRAM_H
#define HARNESS_CLI_SWEEP_PROGRAM_H

#include "harness/cli/judging.h"
#include "harness/cli/outputs.h"

struct program_sweep_options {
    bool every_call;
    bool with_malloc;
};

extern const struct command_option program_sweep_options[];

/* `subjects` names at most one, to be put in front of the program's own runtime. */
enum exit_status sweep_program(char **program, const struct strings *subjects,
                               const struct judging *judging,
                               const struct program_sweep_options *options,
                               struct outputs *outputs);

#endif

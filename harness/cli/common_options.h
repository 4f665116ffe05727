/* The options that several commands take. */
#ifndef HARNESS_CLI_COMMON_OPTIONS_H
#define HARNESS_CLI_COMMON_OPTIONS_H

#include "harness/cli/command.h"
#include "harness/judge/judge.h"

/* For a struct outputs: --format, --output, --verbose, --baseline and --write-baseline. */
extern const struct command_option output_options[];

/* For a struct judging: --spec, --header, --host, --valgrind, --jobs and so on. */
extern const struct command_option judging_options[];

#endif

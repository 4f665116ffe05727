/* The options that choose the machine that a program is shown. */
#ifndef HARNESS_CLI_MACHINE_H
#define HARNESS_CLI_MACHINE_H

#include "harness/cli/command.h"
#include "harness/topology/choice.h"

/* --machine and --hbw-nodes, for a struct machine_choice. Each command has its own --hbw. */
extern const struct command_option machine_options[];

/* Gives up if the options do not go together. */
void machine_options_check(const struct machine_choice *choice);

#endif

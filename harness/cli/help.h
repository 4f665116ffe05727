/* What a command's --help prints. */
#ifndef HARNESS_CLI_HELP_H
#define HARNESS_CLI_HELP_H

#include "harness/cli/command.h"

void help_print_command(const struct command *command);

/* The option that a one-letter form stands for, or NULL. */
const char *help_long_name(char letter);

/* Exits with status 0 if all of standard output was written. */
_Noreturn void help_exit(void);

#endif

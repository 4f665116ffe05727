/* A subcommand, and its command line. Bad usage is explained and exits with status 2. */
#ifndef HARNESS_CLI_COMMAND_H
#define HARNESS_CLI_COMMAND_H

#include "harness/base/text.h"

/* Stores a value in its field, or refuses it. The message need not name the option. */
typedef bool option_reader(const char *value, void *field, char **error);

struct command_option {
    const char *name;       /* Without the dashes. NULL ends a table. */
    const char *value_name; /* NULL if it takes none. */
    option_reader *read;
    size_t offset; /* Of the field, in the struct that the table describes. */
    const char *help;
};

option_reader read_flag;     /* bool */
option_reader read_string;   /* const char * */
option_reader read_strings;  /* struct strings: one more each time */
option_reader read_number;   /* uint64_t */
option_reader read_positive; /* unsigned */
option_reader read_seconds;  /* double */
option_reader read_size;     /* size_t */

/* A table of options, and where in the command's arguments the struct that it describes lies. */
struct option_group {
    const struct command_option *options; /* NULL ends a list. */
    size_t offset;
};

struct command {
    const char *name;
    const char *summary;     /* One line, for the list of commands. */
    const char *usage;       /* One form per line, each without "ompact ". */
    const char *description; /* Wrapped by hand. */
    const char *examples;
    const struct option_group *groups;
    int (*run)(int argc, char **argv); /* argv[0] is the command's name. */
};

struct operands {
    struct strings words; /* Those before "--". */
    char **program;       /* Those after it, up to a NULL; NULL if there is no "--". */
};

/* Reads options into `arguments`. Answers --help itself. */
struct operands command_parse(const struct command *command, int argc, char **argv,
                              void *arguments);

/* The same for a command that runs no program: "--" only ends the options. */
struct strings command_parse_words(const struct command *command, int argc, char **argv,
                                   void *arguments);

/* main.c has the table of them. */
extern const struct command check_command, fuzz_command, replay_command, report_command,
    rules_command, run_command, sweep_command;

#endif

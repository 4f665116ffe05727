/* A subcommand, and its command line. Bad usage is explained and exits with status 2. */
#ifndef HARNESS_CLI_COMMAND_H
#define HARNESS_CLI_COMMAND_H

#include "harness/base/spelling.h"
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

/* A table of options, and where in the command's settings the struct that it describes lies. */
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

/* Reads options into `settings`. Answers --help itself. */
struct operands command_parse(const struct command *command, int argc, char **argv,
                              void *arguments);

/* The same for a command that runs no program: "--" only ends the options. */
struct strings command_parse_words(const struct command *command, int argc, char **argv,
                                   void *arguments);

/* Exits, with a suggestion, if there is no such command. */
const struct command *command_named(const char *name);

/* In alphabetical order; NULL after the last. */
const struct command *command_at(size_t index);

/* COMMAND(name, .summary = ..., ...) defines `name_command`, and lists it in the help. */
void command_register(const struct command *command);

#define COMMAND(word, ...)                                                       \
    static const struct command word##_command = { .name = #word, __VA_ARGS__ }; \
    __attribute__((constructor)) static void register_##word##_command(void)     \
    {                                                                            \
        command_register(&word##_command);                                       \
    }                                                                            \
    struct command

#endif

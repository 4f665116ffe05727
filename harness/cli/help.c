#include "harness/cli/help.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 30, LINE_WIDTH = 100 };

/* Each may be shortened to its first letter. */
static const char *const short_options[] = { "help", "jobs", "output", "verbose" };

const char *help_long_name(char letter)
{
    for (size_t i = 0; i < COUNT_OF(short_options); i++)
        if (short_options[i][0] == letter)
            return short_options[i];
    return NULL;
}

static void print_lines(const char *first_prefix, const char *prefix, const char *lines)
{
    for (const char *at = lines; *at != '\0'; at += *at == '\n') {
        const int length = (int)strcspn(at, "\n");

        printf("%s%.*s\n", at == lines ? first_prefix : prefix, length, at);
        at += length;
    }
}

static void print_option(const struct command_option *option)
{
    const char *abbreviated = help_long_name(option->name[0]);
    int column = abbreviated && strcmp(abbreviated, option->name) == 0
                     ? printf("  -%c, --%s", option->name[0], option->name)
                     : printf("      --%s", option->name);

    if (option->value_name != NULL)
        column += printf(" %s", option->value_name);
    for (const char *word = option->help; *word != '\0'; word += strspn(word, " \n")) {
        const int length = (int)strcspn(word, " \n");
        const bool crowded = word == option->help && column >= HELP_COLUMN - 1;

        if (crowded || column + length >= LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

void help_print_command(const struct command *command)
{
    print_lines("Usage: ompact ", "       ompact ", command->usage);
    putchar('\n');
    print_lines("", "", command->description);
    puts("\nOptions:");
    for (const struct option_group *group = command->groups; group->options; group++)
        for (const struct command_option *option = group->options; option->name; option++)
            print_option(option);
    print_option(&(struct command_option){ .name = "help", .help = "show this help" });
    puts("\nExamples:");
    print_lines("  ", "  ", command->examples);
}

void help_exit(void)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        give_up(EXIT_HARNESS_BROKE, "cannot write to standard output: %s", strerror(errno));
    exit(EXIT_AS_EXPECTED);
}

/* The parser of a command's options. */
#include "harness/base/memory.h"
#include "harness/base/spelling.h"
#include "harness/cli/help.h"

#include <string.h>

static const struct command_option *find_option(const struct command *command, const char *name,
                                                size_t *offset)
{
    for (const struct option_group *group = command->groups; group->options; group++) {
        for (const struct command_option *option = group->options; option->name; option++) {
            if (strcmp(option->name, name) == 0) {
                *offset = group->offset + option->offset;
                return option;
            }
        }
    }
    return NULL;
}

static _Noreturn void refuse_option(const struct command *command, const char *word,
                                    const char *name)
{
    struct strings names = { 0 };

    for (const struct option_group *group = command->groups; group->options; group++)
        for (const struct command_option *option = group->options; option->name; option++)
            strings_add(&names, option->name);

    const char *closest = closest_word(name, &names);
    if (closest != NULL)
        give_up(EXIT_BAD_INPUT, "unknown option '%s'; did you mean '--%s'?", word, closest);
    give_up(EXIT_BAD_INPUT, "unknown option '%s'; see 'ompact %s --help'", word, command->name);
}

/* Splits --name=value or -jVALUE. The caller frees the name. */
static char *split_option(const char *word, const char **value)
{
    const char *name = word + (starts_with(word, "--") ? 2 : 1);
    const size_t length = strcspn(name, "=");

    *value = name[length] == '=' ? name + length + 1 : NULL;
    if (word[1] == '-')
        return xstrndup(name, length);

    const char *meant = help_long_name(word[1]);
    if (meant == NULL || starts_with(name, meant))
        return xstrdup(name); /* A long name with one dash: it gets a suggestion. */
    *value = word[2] != '\0' ? word + 2 : NULL;
    return xstrdup(meant);
}

/* Returns how many words it took. */
static int read_option(const struct command *command, char **words, void *arguments)
{
    const char *value = NULL;
    char *name = split_option(words[0], &value);
    if (strcmp(name, "help") == 0) {
        help_print_command(command);
        help_exit();
    }

    size_t offset = 0;
    const struct command_option *option = find_option(command, name, &offset);
    if (option == NULL || (words[0][1] != '-' && strcmp(words[0] + 1, name) == 0))
        refuse_option(command, words[0], name);
    free(name);

    const bool takes_next = option->value_name != NULL && value == NULL;
    if (option->value_name == NULL && value != NULL)
        give_up(EXIT_BAD_INPUT, "--%s takes no value", option->name);
    if (takes_next && (words[1] == NULL || starts_with(words[1], "--")))
        give_up(EXIT_BAD_INPUT, "--%s needs a value: --%s %s", option->name, option->name,
                option->value_name);

    char *error = NULL;
    if (!option->read(takes_next ? words[1] : value, (char *)arguments + offset, &error))
        give_up(EXIT_BAD_INPUT, "--%s: %s", option->name, error);
    return takes_next ? 2 : 1;
}

struct operands command_parse(const struct command *command, int argc, char **argv, void *arguments)
{
    struct operands operands = { 0 };

    for (int at = 1; at < argc && operands.program == NULL;) {
        if (strcmp(argv[at], "--") == 0)
            operands.program = argv + at + 1;
        else if (argv[at][0] == '-' && argv[at][1] != '\0')
            at += read_option(command, argv + at, arguments);
        else
            strings_add(&operands.words, argv[at++]);
    }
    return operands;
}

struct strings command_parse_words(const struct command *command, int argc, char **argv,
                                   void *arguments)
{
    struct operands operands = command_parse(command, argc, argv, arguments);

    for (char **word = operands.program; word != NULL && *word != NULL; word++)
        strings_add(&operands.words, *word);
    return operands.words;
}

/* The list of subcommands. */
#include "harness/cli/command.h"

#include "harness/base/memory.h"

#include <string.h>

static const struct command **commands;
static size_t command_count;

void command_register(const struct command *command)
{
    size_t at = command_count;

    *APPEND(commands, command_count) = command;
    for (; at > 0 && strcmp(commands[at - 1]->name, command->name) > 0; at--)
        commands[at] = commands[at - 1];
    commands[at] = command;
}

const struct command *command_at(size_t index)
{
    return index < command_count ? commands[index] : NULL;
}

const struct command *command_named(const char *name)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < command_count; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    for (size_t i = 0; i < command_count; i++)
        strings_add(&names, commands[i]->name);

    const char *closest = closest_word(name, &names);
    if (closest != NULL)
        give_up(EXIT_BAD_INPUT, "unknown command '%s'; did you mean '%s'?", name, closest);
    give_up(EXIT_BAD_INPUT, "unknown %s '%s'; see 'ompact --help'",
            *name == '-' ? "option" : "command", name);
}

/* ompact rules: the catalogue, listed or explained. */
#include "harness/cli/command.h"
#include "harness/judge/judge.h"

#include <strings.h>

struct rules_arguments {
    const char *format;
    bool verbose;
};

static const struct command_option rules_options[] = {
    { "format", "FORMAT", read_string, offsetof(struct rules_arguments, format), "text or json" },
    { "verbose", NULL, read_flag, offsetof(struct rules_arguments, verbose),
      "explain every rule that is listed" },
    { 0 },
};

static const struct option_group groups[] = { { rules_options, 0 }, { 0 } };

static int run_rules(int argc, char **argv)
{
    struct rules_arguments arguments = { .format = "text" };
    AUTO_STRINGS struct strings words = command_parse_words(&rules_command, argc, argv, &arguments);
    const bool as_json = strcasecmp(arguments.format, "json") == 0;

    if (!as_json && strcasecmp(arguments.format, "text") != 0)
        give_up(EXIT_BAD_INPUT, "rules are written as text or json, not '%s'", arguments.format);
    return (int)list_rules(&words, as_json, arguments.verbose);
}

const struct command rules_command = {
    .name = "rules",
    .summary = "list the rules, or explain one",
    .usage = "rules [OPTIONS] [RULE...]",
    .description =
        "A RULE is an id, a topic such as pool, or a glob. An id is explained; the others\n"
        "are listed with the version that brought them and their class: must, robust,\n"
        "open, choice or unspecified. Only must and robust rules can fail.",
    .examples = "ompact rules\n"
                "ompact rules fallback.system-failure\n"
                "ompact rules 'realloc.*' --format json",
    .groups = groups,
    .run = run_rules,
};

/* ompact replay */
#include "harness/cli/common_options.h"

struct replay_arguments {
    struct replay_options replay;
    struct judging judging;
};

#define FIELD(member) offsetof(struct replay_arguments, member)

static const struct command_option options[] = {
    { "text", "LINES", read_string, FIELD(replay.text),
      "the scenario itself instead of a FILE, with ';' between its lines" },
    { "emit-c", NULL, read_flag, FIELD(replay.emit_c),
      "write it as a plain C program, to standard output or --output, and run nothing" },
    { "gdb", NULL, read_flag, FIELD(judging.gdb),
      "run the first failure again in gdb, and stop at the crash or before the wrong call" },
    { "repeat", "N", read_positive, FIELD(replay.repeat),
      "run it N times (default: 1; 20 if it has a concurrent region)" },
    { 0 },
};

static const struct option_group groups[] = {
    { options, 0 },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(judging.outputs) },
    { 0 },
};

static int run_replay(int argc, char **argv)
{
    struct replay_arguments arguments = { .judging.seed = USUAL_SEED };
    AUTO_STRINGS struct strings words =
        command_parse_words(&replay_command, argc, argv, &arguments);
    struct strings *subjects = &arguments.judging.subjects;
    size_t next = 0;

    if (arguments.replay.text == NULL && words.count == 0)
        give_up(EXIT_BAD_INPUT, "name a scenario's file; see 'ompact replay --help'");
    if (arguments.replay.text == NULL)
        arguments.replay.path = words.items[next++];
    while (next < words.count)
        strings_add(subjects, words.items[next++]);
    if (arguments.replay.emit_c && subjects->count == 1 && ends_with(subjects->items[0], ".c"))
        give_up(EXIT_BAD_INPUT, "to write the program to a file, use --output %s",
                subjects->items[0]);
    if (subjects->count == 0)
        strings_add(subjects, "reference");

    const enum exit_status status = judge_replay(&arguments.judging, &arguments.replay);
    judging_free(&arguments.judging);
    return (int)status;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "run a scenario, or write it as a C program",
    .usage = "replay [OPTIONS] FILE [SUBJECT...]\nreplay --emit-c FILE",
    .description =
        "Runs a scenario and has the model judge every call. FILE may be a folder, meaning\n"
        "each *" SCENARIO_SUFFIX " in it. With no SUBJECT it runs on the reference.",
    .examples = "ompact replay bug.scenario /opt/vendor/lib/libomp.so\n"
                "ompact replay bug.scenario --emit-c --output repro.c\n"
                "ompact replay gcc --text 'scenario 1; p = alloc 2^60 high_bw_mem_alloc'",
    .groups = groups,
    .run = run_replay,
};

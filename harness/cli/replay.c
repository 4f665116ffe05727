/* ompact replay */
#include "harness/base/escape.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/cli/findings.h"
#include "harness/scenario/emit/emit.h"
#include "harness/scenario/format/format.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* A race may need many tries to show. */
enum { RUNS_OF_A_RACE = 20 };

struct source {
    char *path; /* NULL for --text. */
    char *name;
    struct scenario scenario;
};

struct replay_settings {
    const char *text;
    bool emit_c;
    unsigned repeat;
    struct judging judging;
    struct outputs outputs;
    struct source *sources;
    size_t source_count;
};

#define FIELD(member) offsetof(struct replay_settings, member)

static const struct command_option replay_options[] = {
    { "text", "LINES", read_string, FIELD(text),
      "the scenario itself instead of a FILE, with ';' between its lines" },
    { "emit-c", NULL, read_flag, FIELD(emit_c),
      "write it as a plain C program, to standard output or --output, and run nothing" },
    { "repeat", "N", read_positive, FIELD(repeat),
      "run it N times (default: 1; 20 if it has a concurrent region)" },
    { 0 },
};

static const struct option_group replay_groups[] = {
    { replay_options, 0 },
    { judging_options, FIELD(judging) },
    { output_options, FIELD(outputs) },
    { baseline_options, FIELD(outputs) },
    { 0 },
};

static int run_replay(int argc, char **argv);

COMMAND(replay, .summary = "run a scenario, or write it as a C program",
        .usage = "replay [OPTIONS] FILE [SUBJECT...]\nreplay --emit-c FILE",
        .description =
            "Runs a scenario and has the model judge every call. FILE may be a folder, meaning\n"
            "each *" SCENARIO_SUFFIX " in it. With no SUBJECT it runs on the reference.",
        .examples = "ompact replay bug.scenario /opt/vendor/lib/libomp.so\n"
                    "ompact replay bug.scenario --emit-c --output repro.c\n"
                    "ompact replay gcc --text 'scenario 1; p = alloc 2^60 high_bw_mem_alloc'",
        .groups = replay_groups, .run = run_replay);

static void add_file(struct replay_settings *settings, const char *path)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const size_t suffix = ends_with(base, SCENARIO_SUFFIX) ? strlen(SCENARIO_SUFFIX) : 0;
    struct source *source = APPEND(settings->sources, settings->source_count);
    char *error = NULL;

    if (!scenario_read(path, &source->scenario, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    source->path = xstrdup(path);
    source->name = format_string("replay/%.*s", (int)(strlen(base) - suffix), base);
}

static int is_scenario(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, SCENARIO_SUFFIX);
}

static void add_file_or_folder(struct replay_settings *settings, const char *path)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_scenario, alphasort);

    if (count < 0) {
        add_file(settings, path);
        return;
    }
    if (count == 0)
        give_up(EXIT_BAD_INPUT, "there is no *" SCENARIO_SUFFIX " file in %s", path);
    for (int i = 0; i < count; i++) {
        char *file =
            format_string("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);

        add_file(settings, file);
        free(file);
        free(entries[i]);
    }
    free(entries);
}

static void add_text(struct replay_settings *settings)
{
    struct source *source = APPEND(settings->sources, settings->source_count);
    char *lines = xstrdup(settings->text);
    char *error = NULL;

    for (char *at = lines; (at = strchr(at, ';')) != NULL;)
        *at = '\n';
    if (!scenario_parse(lines, "--text", &source->scenario, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    source->name = xstrdup("replay/text");
    free(lines);
}

static enum exit_status emit(const struct replay_settings *settings)
{
    const struct strings *files = &settings->outputs.files;
    struct text program = { 0 };
    char *error = NULL;

    if (settings->source_count > 1)
        give_up(EXIT_BAD_INPUT, "--emit-c takes one scenario, not a folder of them");

    char *code = scenario_emit_c(&settings->sources[0].scenario, NULL);
    text_add(&program, code);
    free(code);
    for (size_t i = 0; i < files->count; i++) {
        if (!file_can_replace(files->items[i], &error))
            give_up(EXIT_BAD_INPUT, "%s", error);
        if (!file_replace(files->items[i], program.bytes, program.length, &error))
            give_up(EXIT_HARNESS_BROKE, "%s", error);
    }

    const bool written = files->count > 0 || outputs_print(&program);
    text_free(&program);
    return written ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}

/* One scenario, on one subject, in one setting. */
struct replay {
    const struct replay_settings *settings;
    const struct target *target;
    const struct source *source;
    enum setting setting;
    size_t order;
    struct subject_results *entry;
};

static void add_result(const struct replay *replay, struct result *result)
{
    const struct judging *judging = &replay->settings->judging;
    struct text command = { 0 };
    struct text tail = { 0 };

    if (replay->source->path == NULL) {
        findings_add_replay(&command, judging, replay->target->subject, &replay->source->scenario);
    } else {
        text_add(&tail, "replay ");
        text_add_shell_word(&tail, replay->source->path);
        judging_add_replay(&command, judging, tail.bytes, replay->target->subject);
    }
    free(result->setting);
    result->setting = xstrdup(setting_name(replay->setting));
    result->replay = text_take(&command);
    result->order = replay->order;
    results_add(replay->entry, result);
    text_free(&tail);
}

static void add_failures(const struct replay *replay, const struct playback *playback,
                         unsigned recurrences, unsigned runs)
{
    const struct violations *violations = &playback->violations;

    for (size_t i = 0, added = 0; i < violations->count; i++) {
        const struct violation *violation = &violations->items[i];
        const struct finding finding = { .scenario = replay->source->scenario,
                                         .setting = replay->setting,
                                         .violation = *violation,
                                         .output = playback->output,
                                         .recurrences = recurrences,
                                         .runs = runs };

        /* The model has said the same, and named the rule. */
        if (violation->symptom == SYMPTOM_UNMET && i > 0 && violation[-1].step == violation->step)
            continue;

        char *name = added++ == 0 ? format_string("%s@%s", replay->source->name,
                                                  setting_name(replay->setting))
                                  : format_string("%s/%zu@%s", replay->source->name, added,
                                                  setting_name(replay->setting));
        struct result result = finding_result(&finding, name);

        add_result(replay, &result);
        free(name);
    }
}

/* NULL if the run has shown what the scenario set out to. */
static char *reason_to_skip(const struct scenario *scenario, const struct playback *playback)
{
    if (playback->unjudged != NULL)
        return xstrdup(playback->unjudged);
    if (playback->refusals > 0)
        return xstrdup("the subject refused an allocator");
    if (playback->aborted)
        return NULL;
    if (scenario_uses(scenario, ACTION_FAIL) && playback->faults_fired == 0)
        return xstrdup("no fault fired");
    return playback->calls == 0 ? xstrdup("no call was made") : NULL;
}

static void add_no_failure(const struct replay *replay, const struct playback *playback)
{
    const struct scenario *scenario = &replay->source->scenario;
    char *name = format_string("%s@%s", replay->source->name, setting_name(replay->setting));
    struct result result =
        result_for(name, findings_rule_of_passes(scenario_uses(scenario, ACTION_FAIL)));

    result.reason =
        playback->broken ? xstrdup(playback->broken) : reason_to_skip(scenario, playback);
    result.verdict = playback->broken ? VERDICT_BROKEN
                     : result.reason  ? VERDICT_SKIP
                                      : VERDICT_PASS;
    if (result.verdict == VERDICT_PASS && playback->aborted)
        result.observed = xstrdup("abort_fb ended the program, as it may");
    add_result(replay, &result);
    free(name);
}

static void replay_once(const struct replay *replay)
{
    const struct subject *subject = replay->target->subject;
    const struct scenario *scenario = &replay->source->scenario;
    const char *missing = scenario_missing(scenario, subject->has, &subject->profile);
    const unsigned usual_runs = scenario_uses(scenario, ACTION_CONCURRENT) ? RUNS_OF_A_RACE : 1;
    const unsigned runs = replay->settings->repeat ? replay->settings->repeat : usual_runs;
    struct playback worst = { .unjudged = missing ? format_string("it lacks %s", missing) : NULL };
    unsigned recurrences = 0;

    for (unsigned run = 0; run < runs && missing == NULL; run++) {
        struct playback playback =
            playback_run(replay->target->runner, subject, scenario, replay->setting, 0);

        if (recurrences == 0) {
            playback_free(&worst);
            worst = playback;
        }
        recurrences += playback.violations.count > 0;
        if (playback.outcomes != worst.outcomes)
            playback_free(&playback);
    }
    if (recurrences > 0)
        add_failures(replay, &worst, recurrences, runs);
    else if (!runner_interrupted())
        add_no_failure(replay, &worst);
    playback_free(&worst);
}

static void replay_all(const struct target *target, struct results *results,
                       struct subject_results *entry, void *context)
{
    struct replay replay = { .settings = context, .target = target, .entry = entry };

    (void)results;
    for (size_t i = 0; i < replay.settings->source_count; i++) {
        const struct scenario *scenario = &replay.settings->sources[i].scenario;

        replay.source = &replay.settings->sources[i];
        for (replay.setting = 0; replay.setting < SETTING_COUNT; replay.setting++) {
            if (scenario->has_setting && scenario->setting != replay.setting)
                continue;
            if (judging_includes(&replay.settings->judging, replay.order))
                replay_once(&replay);
            replay.order++;
        }
    }
}

static int run_replay(int argc, char **argv)
{
    struct replay_settings settings = { .judging = JUDGING_DEFAULTS };
    struct operands operands = command_parse(&replay_command, argc, argv, &settings);
    struct strings subjects = { 0 };

    for (char **word = operands.program; word != NULL && *word != NULL; word++)
        strings_add(&operands.words, *word);
    if (settings.text != NULL)
        add_text(&settings);
    else if (operands.words.count > 0)
        add_file_or_folder(&settings, operands.words.items[0]);
    else
        give_up(EXIT_BAD_INPUT, "name a scenario's file; see 'ompact replay --help'");
    for (size_t i = settings.text != NULL ? 0 : 1; i < operands.words.count; i++)
        strings_add(&subjects, operands.words.items[i]);
    if (settings.emit_c && subjects.count == 1 && ends_with(subjects.items[0], ".c"))
        give_up(EXIT_BAD_INPUT, "to write the program to a file, use --output %s",
                subjects.items[0]);
    if (subjects.count == 0)
        strings_add(&subjects, "reference");

    const enum exit_status status = settings.emit_c
                                        ? emit(&settings)
                                        : findings_judge("replay", &subjects, &settings.judging,
                                                         &settings.outputs, replay_all, &settings);

    for (size_t i = 0; i < settings.source_count; i++) {
        free(settings.sources[i].path);
        free(settings.sources[i].name);
        scenario_free(&settings.sources[i].scenario);
    }
    free(settings.sources);
    strings_free(&settings.outputs.files);
    strings_free(&subjects);
    strings_free(&operands.words);
    return (int)status;
}

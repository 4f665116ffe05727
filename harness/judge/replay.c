/* Plays given scenarios on each subject, or writes one as a C program. */
#include "harness/base/escape.h"
#include "harness/base/memory.h"
#include "harness/judge/findings.h"
#include "harness/judge/verdict.h"
#include "harness/scenario/emit/emit.h"
#include "harness/scenario/format/format.h"

#include <dirent.h>
#include <string.h>

/* A race may need many tries to show. */
enum { RUNS_OF_A_RACE = 20 };

struct replay_source {
    char *path; /* NULL for --text. */
    char *name; /* Of its cases, less the setting. */
    struct scenario scenario;
};

struct replay {
    struct replay_source *sources;
    size_t source_count;
    unsigned repeat;

    /* What is being played: one scenario, on one subject, in one setting. */
    const struct subject_run *run;
    const struct replay_source *source;
    enum setting setting;
    size_t order;
};

static void add_file(struct replay *replay, const char *path)
{
    const char *base = basename(path);
    const size_t suffix = ends_with(base, SCENARIO_SUFFIX) ? strlen(SCENARIO_SUFFIX) : 0;
    struct replay_source *source = APPEND(replay->sources, replay->source_count);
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

static void add_file_or_folder(struct replay *replay, const char *path)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_scenario, alphasort);

    if (count < 0) {
        add_file(replay, path);
        return;
    }
    if (count == 0)
        give_up(EXIT_BAD_INPUT, "there is no *" SCENARIO_SUFFIX " file in %s", path);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *file =
            format_string("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);

        add_file(replay, file);
        free(entries[i]);
    }
    free(entries);
}

static void add_text(struct replay *replay, const char *text)
{
    struct replay_source *source = APPEND(replay->sources, replay->source_count);
    AUTO_FREE char *lines = xstrdup(text);
    char *error = NULL;

    for (char *at = lines; (at = strchr(at, ';')) != NULL;)
        *at = '\n';
    if (!scenario_parse(lines, "--text", &source->scenario, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
    source->name = xstrdup("replay/text");
}

static char *replay_command(const struct replay *replay)
{
    AUTO_TEXT struct text words = { 0 };
    struct text command = { 0 };

    if (replay->source->path == NULL)
        return findings_replay_command(replay->run, &replay->source->scenario);
    text_add(&words, "replay ");
    text_add_shell_word(&words, replay->source->path);
    judging_add_replay(&command, replay->run, words.bytes);
    return text_take(&command);
}

static void add_result(const struct replay *replay, struct result *result)
{
    result->replay = replay_command(replay);
    result->order = replay->order;
    results_add(replay->run->entry, result);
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
                                         .stack = playback->stack,
                                         .recurrences = recurrences,
                                         .runs = runs };

        /* The model has said the same, and named the rule. */
        if (violation->symptom == SYMPTOM_UNMET && i > 0 && violation[-1].step == violation->step)
            continue;

        AUTO_FREE char *name = added++ == 0 ? format_string("%s@%s", replay->source->name,
                                                            setting_name(replay->setting))
                                            : format_string("%s/%zu@%s", replay->source->name,
                                                            added, setting_name(replay->setting));
        struct result result = finding_result(&finding, name);

        add_result(replay, &result);
    }
}

static void add_no_failure(const struct replay *replay, const struct playback *playback,
                           struct observation seen)
{
    const bool with_faults = scenario_uses(&replay->source->scenario, ACTION_FAIL);
    AUTO_FREE char *name =
        format_string("%s@%s", replay->source->name, setting_name(replay->setting));
    struct result result = scenario_result(name, with_faults, replay->setting, seen);

    if (result.verdict == VERDICT_PASS && playback->aborted)
        result.observed = xstrdup("abort_fb ended the program, as it may");
    add_result(replay, &result);
}

/* True if it failed. */
static bool replay_once(const struct replay *replay)
{
    const struct subject *subject = replay->run->subject;
    const struct scenario *scenario = &replay->source->scenario;
    const char *missing = scenario_missing(scenario, subject->has, &subject->profile);
    const unsigned usual_runs = scenario_uses(scenario, ACTION_CONCURRENT) ? RUNS_OF_A_RACE : 1;
    const unsigned runs = replay->repeat ? replay->repeat : usual_runs;
    struct playback worst = { .unjudged = missing ? format_string("it lacks %s", missing) : NULL };
    unsigned recurrences = 0;

    for (unsigned run = 0; run < runs && missing == NULL; run++) {
        struct playback playback =
            playback_run(replay->run->runner, subject, scenario, replay->setting, 0);
        /* An undecided leak comes last in its run, and must not hide a later run that fails. */
        const bool fails = playback.violations.count > 0 && !playback.violations.items[0].undecided;
        const bool decides = fails && worst.violations.items[0].undecided;

        recurrences += fails;
        if (run == 0 || decides ||
            observation_is_worse(observe_playback(scenario, &playback),
                                 observe_playback(scenario, &worst))) {
            playback_free(&worst);
            worst = playback;
        } else {
            playback_free(&playback);
        }
    }

    const struct observation seen = observe_playback(scenario, &worst);
    if (verdict_of(seen) == VERDICT_FAIL)
        add_failures(replay, &worst, recurrences, runs);
    else if (!runner_interrupted())
        add_no_failure(replay, &worst, seen);
    playback_free(&worst);
    return verdict_of(seen) == VERDICT_FAIL;
}

static void replay_all(const struct subject_run *run, void *context)
{
    struct replay replay = *(const struct replay *)context;

    replay.run = run;
    for (size_t i = 0; i < replay.source_count; i++) {
        const struct scenario *scenario = &replay.sources[i].scenario;

        replay.source = &replay.sources[i];
        for (replay.setting = 0; replay.setting < SETTING_COUNT; replay.setting++) {
            if (scenario->has_setting && scenario->setting != replay.setting)
                continue;
            if (shard_includes(run->judging->shard, replay.order) && replay_once(&replay) &&
                run->judging->gdb)
                return;
            replay.order++;
        }
    }
}

static enum exit_status emit(const struct replay *replay, const struct strings *files)
{
    if (replay->source_count > 1)
        give_up(EXIT_BAD_INPUT, "--emit-c takes one scenario, not a folder of them");

    AUTO_FREE char *program = scenario_emit_c(&replay->sources[0].scenario, NULL);
    bool written = files->count > 0 || output_save("-", program);

    for (size_t i = 0; i < files->count; i++) {
        output_require_writable(files->items[i]);
        written &= output_save(files->items[i], program);
    }
    return written ? EXIT_AS_EXPECTED : EXIT_HARNESS_BROKE;
}

enum exit_status judge_replay(struct judging *judging, const struct replay_options *options)
{
    struct replay replay = { .repeat = options->repeat };

    if (options->text != NULL)
        add_text(&replay, options->text);
    else
        add_file_or_folder(&replay, options->path);
    for (size_t i = 0; i < replay.source_count; i++)
        outputs_protect(&judging->outputs, replay.sources[i].path, "the scenario");

    const enum exit_status status = options->emit_c
                                        ? emit(&replay, &judging->outputs.to.files)
                                        : judging_run(judging, "replay", replay_all, &replay);
    for (size_t i = 0; i < replay.source_count; i++) {
        free(replay.sources[i].path);
        free(replay.sources[i].name);
        scenario_free(&replay.sources[i].scenario);
    }
    free(replay.sources);
    return status;
}

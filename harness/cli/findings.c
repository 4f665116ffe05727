#include "harness/cli/findings.h"

#include "harness/base/escape.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/cli/progress.h"
#include "harness/scenario/format/format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BRIEF_SECONDS 2.0

const struct rule *findings_rule_of_passes(bool with_faults)
{
    return rule_of(with_faults ? RULE_SCENARIO_FAULTS : RULE_SCENARIO_MODEL);
}

void findings_add_replay(struct text *replay, const struct judging *judging,
                         const struct subject *subject, const struct scenario *scenario)
{
    struct text printed = { 0 };
    struct text joined = { 0 };

    scenario_print(&printed, scenario, NULL);
    struct lines lines = { .rest = printed.bytes };
    for (const char *line; (line = lines_next(&lines)) != NULL;)
        text_printf(&joined, "%s%s", joined.length > 0 ? "; " : "", line);

    judging_add_replay(replay, judging, "replay", subject);
    text_add(replay, " --text ");
    text_add_shell_word(replay, joined.bytes);
    text_free(&joined);
    text_free(&printed);
}

void findings_prepare_folder(const char *folder)
{
    if (folder == NULL)
        return;

    char *path = format_string("%s/finding" SCENARIO_SUFFIX, folder);
    char *error = NULL;

    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST && strlen(path) >= strlen(folder))
            give_up(EXIT_BAD_INPUT, "cannot create %s: %s", folder, strerror(errno));
    }
    if (*folder == '\0' || !file_can_replace(path, &error))
        give_up(EXIT_BAD_INPUT, "%s", error ? error : "--save needs the name of a folder");
    free(path);
}

/* Whether the file is absent or holds just that. An earlier finding is never overwritten. */
static bool may_write(const char *path, const char *content)
{
    struct stat status;
    struct text old = { 0 };
    char *error = NULL;
    const bool allowed =
        lstat(path, &status) != 0 ||
        (file_read(path, SCENARIO_BYTES_MAX, &old, &error) && strcmp(old.bytes, content) == 0);

    free(error);
    text_free(&old);
    return allowed;
}

static bool write_file(const char *path, const char *content)
{
    char *error = NULL;
    const bool written = file_replace(path, content, strlen(content), &error);

    if (!written)
        complain("%s", error);
    free(error);
    return written;
}

/* Returns the scenario's path, or NULL after a complaint. */
static char *save(const char *folder, const struct result *result)
{
    char *stem = format_string("%s/%s", folder, result->rule);
    char *path = format_string("%s" SCENARIO_SUFFIX, stem);

    for (unsigned number = 2; !may_write(path, result->scenario); number++) {
        free(stem);
        free(path);
        stem = format_string("%s/%s-%u", folder, result->rule, number);
        path = format_string("%s" SCENARIO_SUFFIX, stem);
    }

    char *program_path = format_string("%s.c", stem);
    if (!write_file(path, result->scenario) ||
        (result->program != NULL && !write_file(program_path, result->program))) {
        free(path);
        path = NULL;
    }
    free(program_path);
    free(stem);
    return path;
}

static bool has_case(const struct subject_results *entry, const char *name)
{
    for (size_t i = 0; i < entry->result_count; i++)
        if (strcmp(entry->results[i].case_name, name) == 0)
            return true;
    return false;
}

static char *case_name_of(const struct unique_failure *cause, const struct subject_results *entry)
{
    const char *rule = rule_of(cause->finding.violation.rule)->id;
    const char *setting = setting_name(cause->finding.setting);
    char *name = format_string("%s/%s@%s", cause->batch_name, rule, setting);

    for (unsigned number = 2; has_case(entry, name); number++) {
        free(name);
        name = format_string("%s/%s-%u@%s", cause->batch_name, rule, number, setting);
    }
    return name;
}

void findings_report(const struct triage *triage, const struct judging *judging, const char *folder,
                     struct results *results, struct subject_results *entry)
{
    for (size_t i = 0; i < triage->failure_count; i++) {
        const struct unique_failure *cause = &triage->failures[i];
        char *name = case_name_of(cause, entry);
        struct result result = finding_result(&cause->finding, name);
        char *path = folder != NULL ? save(folder, &result) : NULL;
        struct text given = { 0 };
        struct text replay = { 0 };

        const uint64_t sightings = triage_occurrences(triage, i);

        text_printf(&given, "seen in %" PRIu64 " process%s", sightings, sightings == 1 ? "" : "es");
        if (path != NULL)
            text_printf(&given, "; saved as %s", path);
        findings_add_replay(&replay, judging, triage->target.subject, &cause->finding.scenario);
        result.given = text_take(&given);
        result.replay = text_take(&replay);
        result.order = cause->order;
        results->write_failed |= folder != NULL && path == NULL;
        results_add(entry, &result);
        free(path);
        free(name);
    }
}

enum exit_status findings_judge(const char *command, const struct strings *names,
                                const struct judging *judging, struct outputs *outputs,
                                subject_judge *judge, void *context)
{
    outputs_prepare(outputs);

    struct results results = { .command = xstrdup(command) };
    struct runner *runner = runner_create(&judging->runner);
    struct subject *subjects = judging_open(judging, runner, names, &results);

    for (size_t i = 0; i < results.subject_count; i++)
        if (results.subjects[i].unjudged == NULL)
            judge(&(struct target){ runner, &subjects[i], BRIEF_SECONDS }, &results,
                  &results.subjects[i], context);
    progress_clear();
    results.interrupted = runner_interrupted() != 0;
    runner_destroy(runner);
    judging_close(subjects, results.subject_count);

    const enum exit_status status = outputs_deliver(outputs, &results);
    results_free(&results);
    return status;
}

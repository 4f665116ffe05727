#include "harness/judge/findings.h"

#include "harness/base/escape.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/scenario/format/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BRIEF_SECONDS 2.0

struct triage findings_begin(const struct subject_run *run)
{
    return (struct triage){ .target = { run->runner, run->subject, BRIEF_SECONDS } };
}

char *findings_replay_command(const struct subject_run *run, const struct scenario *scenario)
{
    AUTO_TEXT struct text printed = { 0 };
    AUTO_TEXT struct text joined = { 0 };
    struct text replay = { 0 };

    scenario_print(&printed, scenario, NULL);
    struct lines lines = { .rest = printed.bytes };
    for (const char *line; (line = lines_next(&lines)) != NULL;)
        text_printf(&joined, "%s%s", joined.length > 0 ? "; " : "", line);

    judging_add_replay(&replay, run, "replay");
    text_add_option(&replay, "text", joined.bytes);
    return text_take(&replay);
}

/* Adds where the scenario is to `given`. */
static bool save(const char *folder, const struct result *result, struct text *given)
{
    for (unsigned number = 1;; number++) {
        AUTO_FREE char *stem = number == 1
                                   ? format_string("%s/%s", folder, result->rule)
                                   : format_string("%s/%s-%u", folder, result->rule, number);
        AUTO_FREE char *path = format_string("%s" SCENARIO_SUFFIX, stem);
        AUTO_FREE char *program_path = format_string("%s.c", stem);

        if (file_holds_other_than(path, result->scenario))
            continue;
        if (!output_save(path, result->scenario))
            return false;
        text_printf(given, "; saved as %s", path);
        return result->program == NULL || output_save(program_path, result->program);
    }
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

void findings_report(const struct subject_run *run, const struct triage *triage, const char *folder)
{
    for (size_t i = 0; i < triage->failure_count; i++) {
        const struct unique_failure *cause = &triage->failures[i];
        const uint64_t times = triage_occurrences(triage, i);
        AUTO_FREE char *name = case_name_of(cause, run->entry);
        struct result result = finding_result(&cause->finding, name);
        struct text given = { 0 };

        text_printf(&given, "seen in %" PRIu64 " process%s", times, times == 1 ? "" : "es");
        if (folder != NULL && result.verdict == VERDICT_FAIL && !save(folder, &result, &given))
            run->results->write_failed = true;
        result.given = text_take(&given);
        result.replay = findings_replay_command(run, &cause->finding.scenario);
        result.order = cause->order;
        results_add(run->entry, &result);
    }
}

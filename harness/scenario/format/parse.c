#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/scenario/format/format.h"
#include "harness/scenario/format/reader.h"

#include <string.h>

/* Cuts the line up. Brackets and commas count as blanks, so that C can be pasted in. */
static bool split(struct reader *reader, char *line)
{
    static const char blanks[] = " \t(),";

    line[strcspn(line, "#")] = '\0';
    for (char *space; (space = strstr(line, "\xc2\xa0")) != NULL;)
        space[0] = space[1] = ' '; /* A no-break space, from a web page. */
    reader->word_count = reader->next_word = 0;

    for (char *at = line + strspn(line, blanks); *at != '\0'; at += strspn(at, blanks)) {
        const size_t length = strcspn(at, " \t(),=;");
        const char end = at[length];

        if (reader->word_count + 2 > LINE_WORDS_MAX)
            return refuse(&reader->problem, "the line has too many words");
        if (length > 0)
            reader->words[reader->word_count++] = at;
        if (end == '=')
            reader->words[reader->word_count++] = "=";
        at[length] = '\0';
        at += length + (end != '\0');
    }
    return true;
}

static bool take_version(struct reader *reader)
{
    const char *word = NULL;
    uint64_t version = 0;

    if (reader_accept(reader, "scenario"))
        word = reader_peek(reader);
    if (word == NULL || !parse_count(word, &version))
        return refuse(&reader->problem, "a scenario starts with the line 'scenario %d'",
                      SCENARIO_FORMAT_VERSION);
    reader->next_word++;
    return version == SCENARIO_FORMAT_VERSION ||
           refuse(&reader->problem, "this ompact reads version %d of the format, not %s",
                  SCENARIO_FORMAT_VERSION, word);
}

static bool choose_setting(struct reader *reader, enum setting setting)
{
    struct scenario *scenario = reader->scenario;

    if (scenario->count > 0)
        return refuse(&reader->problem, "setting and hbw have to come before the first step");
    if (scenario->has_setting && scenario->setting != setting)
        return refuse(&reader->problem, "an earlier line has chosen the setting %s",
                      setting_name(scenario->setting));
    scenario->has_setting = true;
    scenario->setting = setting;
    return true;
}

static bool take_setting(struct reader *reader)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (reader_accept(reader, setting_name(setting)))
            return choose_setting(reader, setting);
    return refuse(&reader->problem, "the setting is one of no-memkind, no-hbw and hbw");
}

static bool take_capacity(struct reader *reader)
{
    if (reader->scenario->limits_hbw)
        return refuse(&reader->problem, "the capacity is given twice");
    reader->scenario->limits_hbw = true;
    return reader_take_amount(reader, "the capacity", &reader->scenario->hbw_capacity) &&
           choose_setting(reader, SETTING_HBW);
}

static bool at_assignment(const struct reader *reader)
{
    return reader->next_word + 1 < reader->word_count &&
           strcmp(reader->words[reader->next_word + 1], "=") == 0;
}

/* Moves past a word that opens a line, unless it is a name that is being assigned to. */
static bool accept_keyword(struct reader *reader, const char *word)
{
    return !at_assignment(reader) && reader_accept(reader, word);
}

static bool take_thread(struct reader *reader, unsigned *thread)
{
    const char *word;
    uint64_t number = 0;

    if (!reader_take(reader, "the thread's number", &word))
        return false;

    AUTO_FREE char *digits = xstrndup(word, strlen(word) - ends_with(word, ":"));
    const bool valid = parse_count(digits, &number) && number < SCENARIO_THREADS_MAX;

    reader_accept(reader, ":");
    *thread = (unsigned)number;
    return valid || refuse(&reader->problem, "write 'thread N:', with N from 0 to %d",
                           SCENARIO_THREADS_MAX - 1);
}

static bool take_action(struct reader *reader, struct scenario_step *step)
{
    AUTO_STRINGS struct strings known = { 0 };
    const char *word;

    if (!reader_take(reader, "the step", &word))
        return false;
    for (unsigned i = 0; i < STEP_KINDS; i++) {
        const struct scenario_step kind = step_kind(i);

        if (word_is_step(word, &kind)) {
            step->action = kind.action;
            step->args = kind.args;
            return true;
        }
        strings_add(&known, step_word(&kind));
    }
    return reader_unknown(reader, "a step", word, &known);
}

static bool take_step(struct reader *reader, struct scenario_step *step)
{
    const bool has_thread = accept_keyword(reader, "thread");
    const char *name = NULL;

    if (has_thread && !take_thread(reader, &step->thread))
        return false;
    step->explicit_task = reader_accept(reader, "task:");
    if (at_assignment(reader)) {
        name = reader_peek(reader);
        reader->next_word += 2;
    }
    if (!take_action(reader, step))
        return false;

    const char *word = step_word(step);
    const bool gives = step->action == ACTION_REQUEST || step->action == ACTION_CREATE;

    if (gives != (name != NULL))
        return refuse(&reader->problem,
                      gives ? "write NAME = %s ..." : "%s gives nothing that could be named", word);
    if (!action_is_call(step->action) &&
        (step->explicit_task || (has_thread && step->action != ACTION_EXIT)))
        return refuse(&reader->problem, "%s belongs to no thread or task", word);
    return reader_take_arguments(reader, step) && (!gives || reader_assign(reader, name, step));
}

static bool at_line_end(struct reader *reader)
{
    return reader_peek(reader) == NULL ||
           refuse(&reader->problem, "'%.40s' is one word too many", reader_peek(reader));
}

static bool take_line(struct reader *reader, unsigned line)
{
    struct scenario_step step = { .line = line };

    if (accept_keyword(reader, "setting"))
        return take_setting(reader) && at_line_end(reader);
    if (accept_keyword(reader, "hbw"))
        return take_capacity(reader) && at_line_end(reader);
    if (reader->scenario->count == SCENARIO_STEPS_MAX)
        return refuse(&reader->problem, "a scenario has at most %d steps", SCENARIO_STEPS_MAX);
    if (!take_step(reader, &step) || !at_line_end(reader))
        return false;

    const char *problem = legality_check(&reader->legality, &step);
    if (problem != NULL)
        return refuse(&reader->problem, "%s", problem);
    legality_apply(&reader->legality, &step);
    scenario_add(reader->scenario, &step);
    return true;
}

static bool take_lines(struct reader *reader, struct lines *lines)
{
    bool versioned = false;

    for (char *line; (line = lines_next(lines)) != NULL;) {
        if (!split(reader, line))
            return false;
        if (reader->word_count == 0)
            continue;
        if (versioned ? !take_line(reader, (unsigned)lines->number)
                      : !take_version(reader) || !at_line_end(reader))
            return false;
        versioned = true;
    }
    if (reader->legality.depth > 0) {
        const struct frame *frame = &reader->legality.frames[reader->legality.depth - 1];

        lines->number = frame->line;
        return refuse(&reader->problem, "this %s has no end",
                      step_word(&(struct scenario_step){ .action = frame->action }));
    }
    lines->number += lines->number == 0;
    return versioned || take_version(reader);
}

bool scenario_parse(const char *text, const char *origin, struct scenario *scenario, char **error)
{
    AUTO_FREE struct reader *reader = xcalloc(1, sizeof *reader);
    AUTO_FREE char *copy = xstrdup(text);
    struct lines lines = { .rest = copy };

    *scenario = (struct scenario){ 0 };
    reader->scenario = scenario;
    legality_start(&reader->legality);

    const bool parsed = take_lines(reader, &lines);
    if (!parsed) {
        refuse(error, "%s:%zu: %s", origin, lines.number, reader->problem);
        free(reader->problem);
        scenario_free(scenario);
    }
    return parsed;
}

bool scenario_read(const char *path, struct scenario *scenario, char **error)
{
    AUTO_TEXT struct text content = { 0 };

    return file_read_text(path, SCENARIO_BYTES_MAX, &content, error) &&
           scenario_parse(content.bytes, path, scenario, error);
}

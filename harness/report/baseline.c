/* Reading a baseline. */
#include "harness/report/baseline.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BASELINE_SIZE_LIMIT (16 * MIB)
enum { PATTERN_LENGTH_LIMIT = 4096 };

static const char blanks[] = " \t";

/* Takes the next word off `rest`. A backslash keeps a blank in it, and stays for fnmatch. */
static char *take_word(const char **rest)
{
    const char *start = *rest;
    const char *end = start;

    while (*end != '\0' && strchr(blanks, *end) == NULL)
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    *rest = end + strspn(end, blanks);
    if (end - start > 1 && end[-1] == ':' && end[-2] != '\\')
        end--; /* As in "pool.race: loses updates". */
    return xstrndup(start, (size_t)(end - start));
}

static bool parse_section(struct baseline_line *line, char **error)
{
    const char *start = line->text + 1 + strspn(line->text + 1, blanks);
    const char *end = start;

    /* It ends at the first bracket that only a comment follows. */
    for (; *end != '\0'; end += end[0] == '\\' && end[1] != '\0' ? 2 : 1)
        if (*end == ']' && strchr("#", end[1 + strspn(end + 1, blanks)]) != NULL)
            break;
    if (*end == '\0')
        return refuse(error, "a line that starts with [ names subjects, and has to end with ]");
    while (end > start && strchr(blanks, end[-1]) != NULL && end[-2] != '\\')
        end--;
    line->pattern = xstrndup(start, (size_t)(end - start));
    return end > start || refuse(error, "[] names no subject; [*] is all of them");
}

static bool check_version(const char *word, char **error)
{
    uint64_t version = 0;

    if (!parse_count(word, &version) || version == 0)
        return refuse(error, "'%s' is not a version: write \"version %d\"", word, BASELINE_VERSION);
    if (version > BASELINE_VERSION)
        return refuse(error, "this is a baseline of version %s, and needs a newer ompact", word);
    return true;
}

/* LINE_REMARK if the word is no keyword. */
static enum line_kind kind_named(const char *word)
{
    static const char *const keywords[] = {
        [LINE_VERSION] = "version",
        [LINE_SOME] = "some",
        [LINE_ALL] = "all",
        [LINE_FLAKY] = "flaky",
    };

    for (enum line_kind kind = 0; kind < COUNT_OF(keywords); kind++)
        if (keywords[kind] != NULL && strcasecmp(keywords[kind], word) == 0)
            return kind;
    return LINE_REMARK;
}

const char *baseline_failure_word(enum failure failure)
{
    return failure == FAILURE_WRONG_RESULT ? "wrong-result" : failure_names[failure];
}

/* Stored results need not say how a case failed. */
bool baseline_line_expects(const struct baseline_line *line, enum failure failure)
{
    return line->failures == 0 || failure == FAILURE_NONE || (line->failures & 1U << failure) != 0;
}

static bool parse_failures(struct baseline_line *line, const char **rest, char **error)
{
    AUTO_FREE char *list = take_word(rest);
    for (char *left = list + strlen(BASELINE_KIND_MARK), *word; (word = strsep(&left, ","));) {
        enum failure failure = FAILURE_WRONG_RESULT;

        while (failure <= FAILURE_LEAK && strcasecmp(word, baseline_failure_word(failure)) != 0)
            failure++;
        if (failure > FAILURE_LEAK)
            return refuse(error,
                          "'%s' is no kind of failure: write wrong-result, crash, hang or leak, "
                          "or several with only commas between them",
                          word);
        line->failures |= 1U << failure;
    }
    return true;
}

/* Whether it matches two made-up cases that share only their form. */
static bool matches_anything(const char *pattern)
{
    static const char *const names[][3] = {
        { "qqqq/q_q-q@qqq", "qqqq.q-qq", "qqqq.q-qq@qqq" },
        { "zzzzzz/zzz_zz/zzzzzz@zzz-zz", "zzzzzz.zzz-zz", "zzzzzz.zzz-zz@zzzzzz" },
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(pattern, names[i][0], FNM_CASEFOLD) != 0 &&
            fnmatch(pattern, names[i][1], FNM_CASEFOLD) != 0 &&
            fnmatch(pattern, names[i][2], FNM_CASEFOLD) != 0)
            return false;
    return true;
}

/* For a line with no keyword. A star before words is a list's bullet, and several are a ruler. */
static bool check_width(const char *pattern, const char *rest, char **error)
{
    if (!matches_anything(pattern) || (strcmp(pattern, "*") == 0 && strchr("#", *rest) != NULL))
        return true;
    return refuse(error,
                  "'%s' would excuse every failure. Remove it, or make the line a comment with #; "
                  "if you do mean it, write \"some *\"",
                  pattern);
}

static bool parse_also(struct baseline_line *line, const char **rest, char **error)
{
    AUTO_FREE char *list = take_word(rest);

    for (char *start = list + strlen(BASELINE_ALSO_MARK), *end; start != NULL; start = end) {
        for (end = start; *end != '\0' && *end != ',';)
            end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
        if (end == start || end - start > PATTERN_LENGTH_LIMIT)
            return refuse(error,
                          "patterns of up to %d bytes have to follow '" BASELINE_ALSO_MARK
                          "', with only commas between them",
                          PATTERN_LENGTH_LIMIT);
        end = *end == ',' ? (*end = '\0', end + 1) : NULL;
        if (!check_width(start, "among others", error))
            return false;
        strings_add(&line->also, start);
    }
    return true;
}

static bool has_mark(const char *rest, const char *mark)
{
    return strncasecmp(rest, mark, strlen(mark)) == 0;
}

static bool parse_entry(struct baseline_line *line, char **error)
{
    const char *rest = line->text;

    line->pattern = take_word(&rest);
    line->kind = kind_named(line->pattern);
    if (line->kind == LINE_REMARK) {
        line->kind = LINE_SOME;
        if (!check_width(line->pattern, rest, error))
            return false;
    } else if (*rest == '\0' || *rest == '#') {
        return refuse(error, "%s has to follow '%s'",
                      line->kind == LINE_VERSION ? "a number" : "a case, a rule or a glob",
                      line->pattern);
    } else {
        free(line->pattern);
        line->pattern = take_word(&rest);
    }
    while (has_mark(rest, BASELINE_KIND_MARK) || has_mark(rest, BASELINE_ALSO_MARK))
        if (!(has_mark(rest, BASELINE_KIND_MARK) ? parse_failures : parse_also)(line, &rest, error))
            return false;
    rest += strspn(rest, "# \t");
    line->reason = *rest != '\0' ? xstrdup(rest) : NULL;
    return line->kind != LINE_VERSION || check_version(line->pattern, error);
}

static bool parse_line(struct baseline_line *line, char **error)
{
    const char first = line->text[0];

    if (first == '\0' || first == '#')
        return true;
    if (first == '{' || first == '<' || first == '=')
        return refuse(error, "not a line of a baseline (is this a report, or a merge conflict?)");
    if (first == '[')
        line->kind = LINE_SECTION;
    if (!(first == '[' ? parse_section : parse_entry)(line, error))
        return false;
    return strlen(line->pattern) <= PATTERN_LENGTH_LIMIT ||
           refuse(error, "the pattern is longer than the limit of %d bytes", PATTERN_LENGTH_LIMIT);
}

bool baseline_parse(const char *path, char *content, struct baseline *baseline, char **error)
{
    struct lines lines = { .rest = content };
    bool is_in_c_comment = false;

    *baseline = (struct baseline){ .path = xstrdup(path) };
    for (const char *text; (text = lines_next(&lines)) != NULL;) {
        struct baseline_line *line = APPEND(baseline->lines, baseline->line_count);
        AUTO_FREE char *cause = NULL;

        line->text = xstrdup(text);
        is_in_c_comment = (is_in_c_comment || starts_with(text, "/*")) && !ends_with(text, "*/");
        if (is_in_c_comment && strcmp(text, "*") == 0)
            refuse(&cause, "'*' would excuse every failure. A comment starts with #");
        if (cause != NULL || !parse_line(line, &cause)) {
            refuse(error, "%s:%zu: %s", path, lines.number, cause);
            baseline_free(baseline);
            return false;
        }
    }
    return true;
}

bool baseline_load(const char *path, struct baseline *baseline, char **error)
{
    AUTO_TEXT struct text content = { 0 };

    return file_read_text(path, BASELINE_SIZE_LIMIT, &content, error) &&
           baseline_parse(path, content.bytes, baseline, error);
}

void baseline_read(const char *path, struct baseline *baseline)
{
    char *error = NULL;

    if (!baseline_load(path, baseline, &error))
        give_up(EXIT_BAD_INPUT, "%s", error);
}

void baseline_free(struct baseline *baseline)
{
    for (size_t i = 0; i < baseline->line_count; i++) {
        free(baseline->lines[i].text);
        free(baseline->lines[i].pattern);
        strings_free(&baseline->lines[i].also);
        free(baseline->lines[i].reason);
    }
    free(baseline->lines);
    free(baseline->path);
    *baseline = (struct baseline){ 0 };
}

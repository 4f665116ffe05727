/* Writing a baseline: the old one's lines that still hold, and lines for the other failures. */
#include "harness/base/memory.h"
#include "harness/output/layout.h"
#include "harness/output/string_set.h"
#include "harness/report/evidence.h"
#include "harness/report/review.h"

#include <stdlib.h>
#include <string.h>

enum { PATTERN_WIDTH = 48, REASON_WIDTH = 140, EXPECTED_WIDTH = 64 };

static const char preamble[] =
    "# Failures that ompact is to expect. Each line is a case, a rule or a glob, and a reason.\n"
    "#   PATTERN        at least one of its cases fails\n"
    "#   all PATTERN    every one fails\n"
    "#   flaky PATTERN  each may pass or fail\n"
    "#   kind=KIND      after a pattern: how it fails (wrong-result, crash, hang or leak)\n"
    "#   also=A,B       after a pattern: more patterns, for failures with the same cause\n"
    "#   [SUBJECT]      the lines below are for this subject only\n";

/* The line for the failures that have one cause, one kind and one reason. */
struct entry {
    const struct result *first;
    const struct baseline_line *dropped; /* The line that hands its reason on, or NULL. */
    struct strings patterns;
    enum alias alias; /* Of the first pattern. */
};

/* A name that could list several cases. */
struct alias_candidate {
    size_t unlisted_failures;
    bool covers_more; /* Cases that it must not, or failures of different entries. */
    size_t entry;
    bool written;
};

struct candidates {
    struct names names;
    struct alias_candidate *items;
    size_t count;
};

#define NO_ENTRY SIZE_MAX

static struct alias_candidate *candidate_for(struct candidates *candidates,
                                             const struct result *result, enum alias alias)
{
    AUTO_FREE char *name = alias_of(result, alias, layout_name);
    AUTO_FREE char *key = format_string("%d%s", (int)alias, name);
    const size_t number = names_add(&candidates->names, key);

    if (number == candidates->count)
        (void)APPEND(candidates->items, candidates->count);
    return &candidates->items[number];
}

static void weigh(struct candidates *candidates, const struct result *result, size_t entry)
{
    for (enum alias alias = 0; alias < ALIAS_CASE; alias++) {
        struct alias_candidate *candidate = candidate_for(candidates, result, alias);

        if (entry != NO_ENTRY && candidate->unlisted_failures++ == 0)
            candidate->entry = entry;
        candidate->covers_more |= entry == NO_ENTRY || candidate->entry != entry;
    }
}

/* A pattern that matches this name alone. */
static void add_pattern(struct text *out, const char *raw_name)
{
    AUTO_FREE char *name = printable_name(raw_name);

    for (const char *at = name; *at != '\0'; at++) {
        const bool special = strchr("*?[]\\ ,", *at) != NULL ||
                             (at == name && strchr("#{<=", *at) != NULL) || strcmp(at, ":") == 0;

        text_printf(out, "%s%c", special ? "\\" : "", *at);
    }
}

/* On one line, and cut after a word if it is wider than that. The caller frees it. */
static char *shortened(const char *string, size_t width)
{
    char *line = printable_name(string);

    if (strlen(line) > width) {
        char *blank = memrchr(line, ' ', width - strlen(" ..."));

        memcpy(blank ? blank + 1 : line, "...", sizeof "...");
    }
    return line;
}

/* Until someone writes a better one, the reason is what went wrong, in brief. */
static char *reason_for(const struct result *result, enum alias alias)
{
    const char *gist = evidence_gist(result);
    AUTO_TEXT struct text reason = { 0 };

    if (alias > ALIAS_RULE_IN_SETTING)
        text_printf(&reason, "%s: ", result->rule);
    if (result->failure == FAILURE_WRONG_RESULT && result->expected != NULL) {
        AUTO_FREE char *expected = result->claim_length > 0
                                       ? xstrndup(result->expected, result->claim_length)
                                       : shortened(result->expected, EXPECTED_WIDTH);

        text_printf(&reason, "expected %s; observed ", expected);
    }
    text_add(&reason, *gist != '\0' ? gist : "fails");
    return shortened(reason.bytes, REASON_WIDTH);
}

/* Adds the widest pattern that is exact, unless an earlier one covers the failure. */
static void add_to_entry(struct entry *entry, struct candidates *candidates,
                         const struct result *result)
{
    enum alias alias = 0;

    for (; alias < ALIAS_CASE; alias++) {
        struct alias_candidate *candidate = candidate_for(candidates, result, alias);

        if (candidate->written)
            return;
        candidate->written = candidate->unlisted_failures > 1 && !candidate->covers_more;
        if (candidate->written)
            break;
    }

    AUTO_FREE char *pattern = alias_of(result, alias, add_pattern);
    if (entry->patterns.count == 0)
        entry->alias = alias;
    strings_add(&entry->patterns, pattern);
}

static void write_entry(struct text *out, const struct entry *entry)
{
    const struct strings *patterns = &entry->patterns;
    const char *keyword = entry->alias < ALIAS_CASE || patterns->count > 1 ? "all " : "";
    AUTO_FREE char *described = reason_for(entry->first, entry->alias);

    text_printf(out, "%s%-*s  ", keyword, PATTERN_WIDTH - (int)strlen(keyword), patterns->items[0]);
    if (entry->first->failure != FAILURE_NONE)
        text_printf(out, BASELINE_KIND_MARK "%s  ", baseline_failure_word(entry->first->failure));
    for (size_t i = 1; i < patterns->count; i++)
        text_printf(out, "%s%s%s", i == 1 ? BASELINE_ALSO_MARK : ",", patterns->items[i],
                    i + 1 == patterns->count ? "  " : "");
    if (entry->dropped == NULL)
        text_printf(out, "%s\n", described);
    else if (baseline_line_expects(entry->dropped, entry->first->failure))
        text_printf(out, "%s\n", entry->dropped->reason);
    else
        text_printf(out, "%s (was: %s)\n", described, entry->dropped->reason);
}

/* Whether this is a failure that no remaining line covers; if so, a dropped line with a reason. */
static bool is_unlisted(const struct result *result, struct line_numbers covering,
                        const struct baseline *old, const struct review *review,
                        const struct baseline_line **dropped)
{
    *dropped = NULL;
    for (size_t i = 0; i < covering.count; i++) {
        const struct baseline_line *line = &old->lines[covering.items[i]];
        const bool stays = review->states[covering.items[i]] != LINE_STATE_DISPROVED;

        if (stays && baseline_line_expects(line, result->failure))
            return false;
        if (!stays && *dropped == NULL && line->reason != NULL)
            *dropped = line;
    }
    return result->verdict == VERDICT_FAIL;
}

/* Run without the cases that block it, such a case would fail. */
static size_t entry_that_blocks(const struct result *skip, const struct entry *entries,
                                size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (skip->failure != FAILURE_NONE && entries[i].first->failure == skip->failure &&
            strcmp(entries[i].first->rule, skip->blocked_by) == 0)
            return i;
    return NO_ENTRY;
}

static struct text new_entries(const struct baseline *old, const struct review *review,
                               const struct results *results, size_t s)
{
    const struct subject_results *subject = &results->subjects[s];
    AUTO_FREE size_t *entry_of = xcalloc(subject->result_count, sizeof *entry_of);
    AUTO_FREE struct entry *entries = xcalloc(subject->result_count, sizeof *entries);
    AUTO_NAMES struct names keys = { 0 };
    struct candidates candidates = { 0 };
    struct text lines = { 0 };

    for (size_t r = 0; r < subject->result_count; r++) {
        const struct result *result = &subject->results[r];
        const struct baseline_line *dropped = NULL;

        entry_of[r] = NO_ENTRY;
        if (is_unlisted(result, review->subjects[s].covering[r], old, review, &dropped)) {
            AUTO_FREE char *key = format_string("%d\n%s\n%s", (int)result->failure,
                                                dropped ? dropped->reason : "", result->cause);

            entry_of[r] = names_add(&keys, key);
            if (entries[entry_of[r]].first == NULL)
                entries[entry_of[r]] = (struct entry){ .first = result, .dropped = dropped };
        }
    }
    for (size_t r = 0; r < subject->result_count; r++) {
        if (subject->results[r].verdict == VERDICT_SKIP && subject->results[r].blocked_by != NULL &&
            review->subjects[s].covering[r].count == 0)
            entry_of[r] = entry_that_blocks(&subject->results[r], entries, keys.list.count);
        if (review_sees_all(results, subject))
            weigh(&candidates, &subject->results[r], entry_of[r]);
    }
    for (size_t r = 0; r < subject->omitted_count; r++)
        weigh(&candidates, &subject->omitted[r], NO_ENTRY);
    for (size_t r = 0; r < subject->result_count; r++)
        if (entry_of[r] != NO_ENTRY)
            add_to_entry(&entries[entry_of[r]], &candidates, &subject->results[r]);
    for (size_t i = 0; i < keys.list.count; i++) {
        write_entry(&lines, &entries[i]);
        strings_free(&entries[i].patterns);
    }
    names_free(&candidates.names);
    free(candidates.items);
    return lines;
}

static bool has_line(const struct baseline *baseline, enum line_kind kind)
{
    for (size_t i = 0; i < baseline->line_count; i++)
        if (baseline->lines[i].kind == kind)
            return true;
    return false;
}

/* The index of the last line, remarks aside, of the section that starts at this index. */
static size_t end_of_section(const struct baseline *baseline, size_t start)
{
    size_t last = start;

    for (size_t i = start + 1; i < baseline->line_count; i++) {
        if (baseline->lines[i].kind == LINE_SECTION)
            break;
        if (baseline->lines[i].kind != LINE_REMARK)
            last = i;
    }
    return last;
}

/* `after` has a text for each line of the old baseline, and one more for the end of the file. */
static void place_entries(struct text *after, const struct baseline *old,
                          const struct review *review, const struct results *results, size_t s)
{
    AUTO_TEXT struct text entries = new_entries(old, review, results, s);
    AUTO_TEXT struct text heading = { 0 };
    struct text *place = &after[old->line_count];
    const size_t section = review->subjects[s].section;

    add_pattern(&heading, results->subjects[s].name);
    /* A section that is a glob may speak for other subjects too, which do not fail these. */
    if (section > 0 && strcmp(old->lines[section - 1].pattern, text_string(&heading)) == 0)
        place = &after[end_of_section(old, section - 1)];
    else if (entries.length > 0 && (results->subject_count > 1 || has_line(old, LINE_SECTION)))
        text_printf(place, "\n[%s]\n", text_string(&heading));
    text_add(place, text_string(&entries));
}

void baseline_rewrite(struct text *out, const struct baseline *old, const struct results *results)
{
    struct review review = review_of(old, results);
    AUTO_FREE struct text *after = xcalloc(old->line_count + 1, sizeof *after);

    for (size_t i = 0; i < old->line_count; i++)
        if (old->lines[i].is_from_other_run)
            review.states[i] = LINE_STATE_HOLDS;
    for (size_t s = 0; s < results->subject_count; s++)
        place_entries(after, old, &review, results, s);

    text_add(out, old->line_count == 0 ? preamble : "");
    if (!has_line(old, LINE_VERSION))
        text_printf(out, "version %d\n", BASELINE_VERSION);
    for (size_t i = 0; i <= old->line_count; i++) {
        /* Its case may only be missing from this run, so someone's reason is not thrown away. */
        if (i < old->line_count && review.states[i] != LINE_STATE_DISPROVED)
            text_printf(out, "%s%s\n",
                        review.states[i] == LINE_STATE_COVERS_NONE ? "# stale: " : "",
                        old->lines[i].text);
        text_add(out, text_string(&after[i]));
        text_free(&after[i]);
    }
    review_free(&review, results);
}

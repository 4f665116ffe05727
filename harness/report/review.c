#include "harness/report/review.h"

#include "harness/base/memory.h"
#include "harness/output/layout.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What one line covers of one subject. */
struct use {
    bool applies;
    bool failure, pass, other; /* Among the results. */
    bool other_failure;        /* Of a kind that the line does not name. */
    bool omitted;
    bool names_a_case;
};

static bool glob_matches(const char *glob, const char *name)
{
    AUTO_FREE char *clean = printable_name(or_empty(name));

    return fnmatch(glob, clean, FNM_CASEFOLD) == 0;
}

/* Returns the section, as for struct subject_review. */
static size_t choose_lines(struct matcher *matcher, const struct baseline *baseline,
                           const struct subject_results *subject, struct use *uses)
{
    size_t section = 0;
    bool applies = true;

    for (size_t i = 0; i < baseline->line_count; i++) {
        const struct baseline_line *line = &baseline->lines[i];

        if (line->kind == LINE_SECTION) {
            applies = glob_matches(line->pattern, subject->name) ||
                      glob_matches(line->pattern, subject->path);
            section = applies ? i + 1 : section;
        } else if (line->kind > LINE_SECTION && applies) {
            uses[i].applies = true;
            matcher_add(matcher, i, line->pattern);
            for (size_t more = 0; more < line->also.count; more++)
                matcher_add(matcher, i, line->also.items[more]);
        }
    }
    return section;
}

static bool is_flaky(const struct baseline *baseline, struct line_numbers covering)
{
    for (size_t i = 0; i < covering.count; i++)
        if (baseline->lines[covering.items[i]].kind == LINE_FLAKY)
            return true;
    return false;
}

/* It did fail, and is a skip only so that one defect is blamed once. */
static bool is_blocked_failure(const struct result *result)
{
    return result->verdict == VERDICT_SKIP && result->failure != FAILURE_NONE;
}

static void note_uses(struct use *uses, const struct baseline *baseline,
                      struct line_numbers covering, const struct result *result)
{
    /* That a flaky case passed this time says nothing, and it may be the failure that is meant. */
    const bool may_fail = result->verdict == VERDICT_FAIL || is_blocked_failure(result) ||
                          (result->verdict == VERDICT_PASS && is_flaky(baseline, covering));

    for (size_t i = 0; i < covering.count; i++) {
        const struct baseline_line *line = &baseline->lines[covering.items[i]];
        struct use *use = &uses[covering.items[i]];

        use->failure |= may_fail && baseline_line_expects(line, result->failure);
        use->other_failure |= !baseline_line_expects(line, result->failure);
        use->pass |= !may_fail && result->verdict == VERDICT_PASS;
        use->other |= !may_fail && result->verdict != VERDICT_PASS;
        use->names_a_case |=
            line->also.count == 0 && strcasecmp(line->pattern, result->case_name) == 0;
    }
}

bool review_sees_all(const struct results *results, const struct subject_results *subject)
{
    return results->shard.count <= 1 && !results->interrupted && subject->unjudged == NULL &&
           (!results->filtered || subject->omitted_count > 0);
}

static enum line_state state_of(const struct baseline_line *line, const struct use *use,
                                bool sees_all)
{
    const bool complete = use->names_a_case || (sees_all && !use->omitted);

    if (use->pass && (line->kind == LINE_ALL || (complete && !use->failure)))
        return LINE_STATE_DISPROVED;
    if (use->other_failure && complete && !use->failure && line->kind != LINE_FLAKY)
        return LINE_STATE_DISPROVED;
    if (use->pass || use->failure || use->other_failure || !complete)
        return LINE_STATE_HOLDS;
    return use->other ? LINE_STATE_UNDECIDED : LINE_STATE_COVERS_NONE;
}

static void note_omitted(struct use *uses, const struct matcher *matcher,
                         const struct subject_results *subject)
{
    for (size_t r = 0; r < subject->omitted_count; r++) {
        const struct line_numbers covering = lines_covering(matcher, &subject->omitted[r]);

        for (size_t i = 0; i < covering.count; i++)
            uses[covering.items[i]].omitted = true;
        free(covering.items);
    }
}

static void review_subject(struct subject_review *review, enum line_state *states,
                           const struct baseline *baseline, const struct results *results,
                           const struct subject_results *subject)
{
    const bool sees_all = review_sees_all(results, subject);
    AUTO_FREE struct use *uses = xcalloc(baseline->line_count, sizeof *uses);
    struct matcher matcher = { 0 };

    review->section = choose_lines(&matcher, baseline, subject, uses);
    review->covering = xcalloc(subject->result_count, sizeof *review->covering);
    review->disproved = xcalloc(subject->result_count, sizeof(const struct baseline_line *));
    for (size_t r = 0; r < subject->result_count; r++) {
        review->covering[r] = lines_covering(&matcher, &subject->results[r]);
        note_uses(uses, baseline, review->covering[r], &subject->results[r]);
    }
    note_omitted(uses, &matcher, subject);
    matcher_free(&matcher);

    for (size_t i = 0; i < baseline->line_count; i++) {
        const enum line_state state = state_of(&baseline->lines[i], &uses[i], sees_all);

        if (uses[i].applies && state > states[i])
            states[i] = state;
    }
    for (size_t r = 0; r < subject->result_count; r++) {
        const struct line_numbers covering = review->covering[r];

        if (subject->results[r].verdict != VERDICT_PASS || is_flaky(baseline, covering))
            continue;
        for (size_t i = 0; i < covering.count && review->disproved[r] == NULL; i++) {
            const struct baseline_line *line = &baseline->lines[covering.items[i]];

            if (state_of(line, &uses[covering.items[i]], sees_all) == LINE_STATE_DISPROVED)
                review->disproved[r] = line;
        }
    }
}

struct review review_of(const struct baseline *baseline, const struct results *results)
{
    struct review review = {
        .subjects = xcalloc(results->subject_count, sizeof *review.subjects),
        .states = xcalloc(baseline->line_count, sizeof *review.states),
    };

    for (size_t s = 0; s < results->subject_count; s++)
        review_subject(&review.subjects[s], review.states, baseline, results,
                       &results->subjects[s]);
    return review;
}

void review_free(struct review *review, const struct results *results)
{
    for (size_t s = 0; s < results->subject_count; s++) {
        for (size_t r = 0; r < results->subjects[s].result_count; r++)
            free(review->subjects[s].covering[r].items);
        free(review->subjects[s].covering);
        free(review->subjects[s].disproved);
    }
    free(review->subjects);
    free(review->states);
}

static void set_standing(struct result *result, const struct baseline *baseline,
                         struct line_numbers covering, const struct baseline_line *disproved)
{
    const struct baseline_line *line = disproved;

    result->standing = disproved ? STANDING_FIXED : STANDING_UNLISTED;
    for (size_t i = 0; result->verdict == VERDICT_FAIL && i < covering.count; i++) {
        line = &baseline->lines[covering.items[i]];
        if (baseline_line_expects(line, result->failure)) {
            result->standing = STANDING_KNOWN;
            break;
        }
    }
    free(result->baseline_reason);
    result->baseline_reason = NULL;
    if (line != NULL)
        result->baseline_reason = format_string(
            "%s%s (%s:%td)",
            result->standing == STANDING_UNLISTED ? "it is listed with another kind of failure: "
                                                  : "",
            line->reason ? line->reason : "listed", baseline->path, line - baseline->lines + 1);
}

void baseline_apply(const struct baseline *baseline, struct results *results)
{
    struct review review = review_of(baseline, results);

    for (size_t s = 0; s < results->subject_count; s++)
        for (size_t r = 0; r < results->subjects[s].result_count; r++)
            set_standing(&results->subjects[s].results[r], baseline, review.subjects[s].covering[r],
                         review.subjects[s].disproved[r]);

    free(results->baseline);
    results->baseline = xstrdup(baseline->path);
    strings_free(&results->stale);
    for (size_t i = 0; i < baseline->line_count; i++)
        if (review.states[i] == LINE_STATE_UNDECIDED || review.states[i] == LINE_STATE_COVERS_NONE)
            strings_printf(&results->stale, "%s:%zu: %s matches %s", baseline->path, i + 1,
                           baseline->lines[i].pattern,
                           review.states[i] == LINE_STATE_UNDECIDED
                               ? "no case that passed or failed"
                               : "no case");
    review_free(&review, results);
}

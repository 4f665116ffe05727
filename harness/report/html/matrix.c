#include "harness/report/html/matrix.h"

#include "harness/base/escape.h"
#include "harness/base/memory.h"

#include <string.h>

/* Colour is never the only sign. */
static const struct look {
    const char *class;
    const char *sign;
    const char *words;
} looks[OUTCOME_COUNT] = {
    [OUTCOME_VIOLATED] = { "violated", "✕", "broken" },
    [OUTCOME_DEFECT] = { "defect", "!", "defect" },
    [OUTCOME_HELD] = { "held", "✓", "held" },
    [OUTCOME_NOTED] = { "noted", "i", "noted" },
    [OUTCOME_UNJUDGED] = { "unjudged", "?", "not judged" },
};

const char *outcome_class(enum outcome outcome)
{
    return looks[outcome].class;
}

void add_between(struct text *out, const char *before, const char *string, const char *after)
{
    text_add(out, before);
    text_add_markup(out, string);
    text_add(out, after);
}

static struct strings parts_of(const char *name)
{
    struct strings parts = { 0 };

    while (*(name += strspn(name, "/")) != '\0') {
        const size_t length = strcspn(name, "/");

        strings_printf(&parts, "%.*s", (int)length, name);
        name += length;
    }
    return parts;
}

/* Of a path, the last part that no other subject has: libomp-19 of /opt/libomp-19/libomp.so. */
static struct strings labels_of(const struct results *results)
{
    AUTO_FREE struct strings *parts = xcalloc(results->subject_count, sizeof *parts);
    struct strings labels = { 0 };
    AUTO_NAMES struct names seen = { 0 };
    AUTO_NAMES struct names shared = { 0 };

    for (size_t s = 0; s < results->subject_count; s++) {
        parts[s] = parts_of(results->subjects[s].name);
        for (size_t i = 0; i < parts[s].count; i++)
            if (!names_add_new(&seen, parts[s].items[i]))
                names_add(&shared, parts[s].items[i]);
    }
    for (size_t s = 0; s < results->subject_count; s++) {
        const char *label = results->subjects[s].name;

        for (size_t i = 0; i < parts[s].count; i++)
            if (!names_contain(&shared, parts[s].items[i]))
                label = parts[s].items[i];
        strings_add(&labels, label);
        strings_free(&parts[s]);
    }
    return labels;
}

static struct names rows_of(const struct matrix *matrix)
{
    AUTO_NAMES struct names used = { 0 };
    struct names rows = { 0 };

    for (size_t s = 0; s < matrix->results->subject_count; s++)
        for (size_t i = 0; i < matrix->tallies[s].rule_count; i++)
            names_add(&used, matrix->tallies[s].rules[i].id);
    for (size_t i = 0; i < rule_count(); i++)
        if (names_contain(&used, rule_at(i)->id))
            names_add(&rows, rule_at(i)->id);
    for (size_t i = 0; i < used.list.count; i++)
        names_add(&rows, used.list.items[i]);
    return rows;
}

struct matrix matrix_of(const struct results *results)
{
    struct matrix matrix = {
        .results = results,
        .tallies = tallies_of(results),
        .labels = labels_of(results),
    };

    matrix.rows = rows_of(&matrix);
    return matrix;
}

void matrix_free(struct matrix *matrix)
{
    tallies_free(matrix->tallies, matrix->results);
    strings_free(&matrix->labels);
    names_free(&matrix->rows);
}

static void add_cell(struct text *out, const struct tally *tally, const char *id, bool has_baseline)
{
    size_t number = 0;
    if (!names_find(&tally->ids, id, &number)) {
        text_add(out, "<td></td>");
        return;
    }

    const struct rule_tally *rule = &tally->rules[number];
    const struct look *look = &looks[rule->outcome];
    size_t failures = 0;
    bool news = false;

    for (size_t i = 0; i < rule->result_count; i++) {
        const struct result *result = rule->results[i];

        failures += result->verdict == VERDICT_FAIL;
        news |= result->was != NULL || result->verdict == VERDICT_BROKEN ||
                (has_baseline && result_is_unexpected(result));
    }
    text_printf(out, "<td><button class=\"%s%s\" title=\"%s", look->class, news ? " news" : "",
                look->words);
    if (failures > 0)
        text_printf(out, " in %zu of %zu", failures, rule->result_count);
    text_printf(out, "\">%s</button></td>", look->sign);
}

static void add_row(struct text *out, const struct matrix *matrix, const char *id)
{
    const struct rule *rule = rule_find(id);

    add_between(out, "<tr><th scope=\"row\"><code>", id, "</code>");
    if (rule != NULL) {
        text_printf(out, " <small>%s %s</small>", spec_level_name(rule->since),
                    rule_class_name(rule->class));
        add_between(out, "<p>", rule->statement, "</p>");
    }
    text_add(out, "</th>");
    for (size_t s = 0; s < matrix->results->subject_count; s++)
        add_cell(out, &matrix->tallies[s], id, matrix->results->baseline != NULL);
    text_add(out, "</tr>\n");
}

void matrix_add(struct text *out, const struct matrix *matrix)
{
    text_add(out, "<table id=\"matrix\"><thead><tr><th scope=\"col\">Rule</th>");
    for (size_t s = 0; s < matrix->labels.count; s++) {
        text_printf(out, "<th scope=\"col\"><a href=\"#subject-%zu\"", s + 1);
        add_between(out, " title=\"", matrix->results->subjects[s].name, "\">");
        add_between(out, "", matrix->labels.items[s], "</a></th>");
    }
    text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t i = 0; i < matrix->rows.list.count; i++)
        add_row(out, matrix, matrix->rows.list.items[i]);
    text_add(out, "</tbody></table>\n");
}
